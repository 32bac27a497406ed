(* With the value matrix negated, linear attention is still a step of gradient descent
   
   Certificate wrong-sign, refuted; statement_sha256 eb8db10d9ccd5a90290541936c02b69a776d0718e81682d540d125252458b607.
   
   For all N ∈ ℕ, d ∈ ℕ, η ∈ ℝ, w ∈ ℝ^d
   and all data x ∈ ℝ^((N + 1)×d), y ∈ ℝ^(N + 1)
   let
     gradient[a] := (Σ_{i<N} 2·(⟨x[i], w⟩_d − y[i])·x[i, a])/2/N
     H := the transformer 3f89cc76a2b1 on N + 1 tokens, with slots x (d), y (1)
       H0.x[i, a] := x[i, a]
       H0.y[i, a] := y[i]
       H1, indexed by layer, token and coordinate: 1 layer; unchanged slots: x
         each head adds to token i the mean of score·value over all tokens j but the last
         head: score ⟨h.x[i], h.x[j]⟩_d, value h.y[i, 0] += η·h.y[j, 0] + ⟨−η·w, h.x[j]⟩_d
   if
     1 ≤ N
     1 ≤ d
   then
     ∀v ∈ ℝ^ℝ: (s ↦ (Σ_{i<N} (⟨x[i], w + s·v⟩_d − y[i])²)/N/2) has the derivative ⟨gradient, v⟩_d at 0
     ∀i < N + 1: H1.y[1, i, 0] = y[i] − ⟨x[i], −η·gradient⟩_d
   
   Check this file with coqc. To trust the outcome, read the vocabulary just below, `Definition statement`,
   and the assumptions that Coq prints at the end. Coq checks all the rest. *)

(* The vocabulary of statements. To trust a theorem, read this part and the theorem's statement. *)

Require Import Lia Lra Qreals.
Require Import Classical FunctionalExtensionality PropExtensionality.
Require Export QArith Reals.
Open Scope R_scope.

Notation ℝ := R (only parsing).

(* Sizes and indices are reals too, and a vector is a function of its index. *)
Definition natural (x : R) : Prop := exists n : nat, x = INR n.

(* The least natural that is at least x, which is also the number of naturals below x. *)
Definition count (x : R) : nat := Z.to_nat (1 - up (- x)).
Definition ceil (x : R) : R := INR (count x).

Fixpoint sum_first (n : nat) (f : R -> R) : R :=
  match n with O => 0 | S m => sum_first m f + f (INR m) end.

(* The sum of f over the naturals below n. *)
Definition sum (n : R) (f : R -> R) : R := sum_first (count n) f.

Definition power (a n : R) : R := a ^ count n.
Infix "^^" := power (at level 30, right associativity) : R_scope.

Definition relu (a : R) : R := Rmax a 0.

(* 1 if P holds, and 0 otherwise. *)
Definition indicator (P : Prop) : R := if ClassicalDedekindReals.sig_not_dec P then 1 else 0.

Definition has_derivative (f : R -> R) (x slope : R) : Prop :=
  forall eps, 0 < eps -> exists delta, 0 < delta /\
    forall h, Rabs h < delta -> Rabs (f (x + h) - f x - slope * h) <= eps * Rabs h.

(* A measure is any linear functional; `probability` singles out the means. *)
Record measure (A : Type) : Type := {
  integral : (A -> R) -> R;
  integral_add : forall f g, integral (fun y => f y + g y) = integral f + integral g;
  integral_scale : forall c f, integral (fun y => c * f y) = c * integral f
}.
Arguments integral {A}.

Definition probability {A} (mu : measure A) (support : A -> Prop) : Prop :=
  integral mu (fun _ => 1) = 1 /\
  forall f bound, (forall y, support y -> 0 <= f y /\ f y <= bound) -> 0 <= integral mu f.

Definition counting (n : R) : measure R.
Proof.
  refine {| integral := sum n |}; abstract (intros; unfold sum; induction (count n); simpl; lra).
Defined.

Definition weighted {A} (mu : measure A) (density : A -> R) : measure A.
Proof.
  refine {| integral f := integral mu (fun y => density y * f y) |};
    abstract (intros; rewrite <- ?integral_add, <- ?integral_scale; f_equal; extensionality y; ring).
Defined.

Definition push {A B} (mu : measure A) (g : A -> B) : measure B.
Proof.
  refine {| integral f := integral mu (fun y => f (g y)) |}; intros.
  - apply integral_add.
  - apply integral_scale.
Defined.

(* Each axiom of the proof kernel, as a theorem about that vocabulary. *)

Lemma count_spec x i : INR i < x <-> (i < count x)%nat.
Proof.
  unfold count. destruct (archimed (- x)) as [low high]. rewrite INR_IZR_INZ. split; intro H.
  - assert (Z.of_nat i < 1 - up (- x))%Z by (apply lt_IZR; rewrite minus_IZR; lra). lia.
  - assert (gap : (Z.of_nat i + up (- x) <= 0)%Z) by lia.
    apply IZR_le in gap. rewrite plus_IZR in gap. lra.
Qed.

Lemma count_INR n : count (INR n) = n.
Proof.
  apply Nat.le_antisymm; apply Nat.nlt_ge; intro H.
  - apply count_spec in H. lra.
  - apply lt_INR, count_spec in H. lia.
Qed.

Lemma count_zero : count 0 = O.
Proof. exact (count_INR 0). Qed.

Lemma count_next n : count (INR n + 1) = S n.
Proof. rewrite <- S_INR. apply count_INR. Qed.

Lemma natural_INR n : natural (INR n).
Proof. now exists n. Qed.

Lemma sum_induction (P : (nat -> Prop)) n :
  P O -> (forall i, natural (INR i) /\ INR i < n -> P i -> P (S i)) -> P (count n).
Proof.
  intros start step. enough (forall m, (m <= count n)%nat -> P m) by auto.
  induction m; intro H; [easy|]. apply step; [|apply IHm; lia].
  split; [apply natural_INR | now apply count_spec].
Qed.

Lemma indicator_true (P : Prop) : P -> indicator P = 1.
Proof. unfold indicator. destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Lemma indicator_false (P : Prop) : ~ P -> indicator P = 0.
Proof. unfold indicator. destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Lemma has_derivative_limit f x slope : has_derivative f x slope <-> derivable_pt_lim f x slope.
Proof.
  assert (quotient : forall h, h <> 0 ->
    Rabs (f (x + h) - f x - slope * h) = Rabs ((f (x + h) - f x) / h - slope) * Rabs h).
  { intros. rewrite <- Rabs_mult. f_equal. now field. }
  split; intros H eps positive.
  - destruct (H (eps / 2)) as (delta & small & close); [lra|].
    exists (mkposreal delta small). intros h nonzero near. specialize (close h near).
    rewrite quotient in close by easy. apply Rabs_pos_lt in nonzero. nra.
  - destruct (H eps positive) as [delta close]. exists delta. split; [apply cond_pos|].
    intros h near. destruct (Req_dec h 0) as [->|nonzero].
    + rewrite Rplus_0_r. replace (f x - f x - slope * 0) with 0 by ring. rewrite Rabs_R0. lra.
    + rewrite quotient by easy. specialize (close h nonzero near). apply Rabs_pos_lt in nonzero. nra.
Qed.

Lemma derivative_same f g c a b : derivable_pt_lim f c a -> (forall s, f s = g s) -> a = b -> has_derivative g c b.
Proof. intros H same <-. apply functional_extensionality in same. subst. now apply has_derivative_limit. Qed.

Lemma integral_same {A} (mu : measure A) f g : (forall y, f y = g y) -> integral mu f = integral mu g.
Proof. intro. f_equal. now extensionality y. Qed.

Lemma integral_bounded {A} (mu : measure A) support f bound :
  probability mu support -> (forall y, support y -> Rabs (f y) <= bound) -> Rabs (integral mu f) <= bound.
Proof.
  intros [mass positive] bounded.
  assert (side : forall s, s = 1 \/ s = -1 -> 0 <= integral mu (fun y => bound * 1 + s * f y)).
  { intros s sign. apply (positive _ (2 * bound)). intros y inside. specialize (bounded y inside).
    unfold Rabs in bounded. destruct Rcase_abs, sign; subst; lra. }
  generalize (side 1), (side (-1)). rewrite !integral_add, !integral_scale, mass. intros. apply Rabs_le. lra.
Qed.

Module Kernel.

Lemma leibniz {A} (p : A -> Prop) x y : x = y /\ p x -> p y.
Proof. now intros [<- H]. Qed.

Lemma extensionality {A B} (f g : A -> B) : (forall x, f x = g x) -> f = g.
Proof. apply functional_extensionality. Qed.

Lemma exists_intro {A} (p : A -> Prop) x : p x -> exists y, p y.
Proof. now exists x. Qed.

Lemma exists_elim {A} (p : A -> Prop) (q : Prop) : (exists x, p x) /\ (forall x, p x -> q) -> q.
Proof. intros [[x H] rule]. eauto. Qed.

Lemma pair_parts {A B} (z : A * B) : (fst z, snd z) = z.
Proof. now destruct z. Qed.

Lemma unfold (use : Prop) : (use -> use) /\ (use -> use).
Proof. easy. Qed.

Lemma antisymmetry a b : a <= b /\ b <= a -> a = b.
Proof. lra. Qed.

Lemma product_nonnegative a b : 0 <= a /\ 0 <= b -> 0 <= a * b.
Proof. nra. Qed.

Lemma product_positive a b : 0 < a /\ 0 < b -> 0 < a * b.
Proof. nra. Qed.

Lemma square_nonnegative a : 0 <= a * a.
Proof. nra. Qed.

Lemma inverse a : a = 0 \/ a * / a = 1.
Proof. destruct (Req_dec a 0); auto using Rinv_r. Qed.

Lemma relu_cases a : (0 <= a -> relu a = a) /\ (a <= 0 -> relu a = 0).
Proof. unfold relu, Rmax. destruct Rle_dec; lra. Qed.

Lemma abs_cases a : (0 <= a -> Rabs a = a) /\ (a <= 0 -> Rabs a = -1 * a).
Proof. unfold Rabs. destruct Rcase_abs; lra. Qed.

Lemma max_cases a b : (b <= a -> Rmax a b = a) /\ (a <= b -> Rmax a b = b).
Proof. unfold Rmax. destruct Rle_dec; lra. Qed.

Lemma min_cases a b : (b <= a -> Rmin a b = b) /\ (a <= b -> Rmin a b = a).
Proof. unfold Rmin. destruct Rle_dec; lra. Qed.

Lemma indicator_cases (q : Prop) : (q -> indicator q = 1) /\ (~ q -> indicator q = 0).
Proof. auto using indicator_true, indicator_false. Qed.

Lemma natural_sign n : natural n -> 0 <= n.
Proof. intros [m ->]. apply pos_INR. Qed.

Lemma natural_closure m n : natural m /\ natural n -> natural (m + n) /\ natural (m * n).
Proof. intros [[a ->] [b ->]]. rewrite <- plus_INR, <- mult_INR. auto using natural_INR. Qed.

Lemma natural_gap m n : natural m /\ natural n /\ m < n -> natural (n + -1 * m + -1).
Proof.
  intros ([a ->] & [b ->] & less). apply INR_lt in less. exists (b - S a)%nat.
  rewrite minus_INR, S_INR by easy. ring.
Qed.

Lemma induction (p : R -> Prop) :
  p 0 /\ (forall k, natural k /\ p k -> p (k + 1)) -> forall k, natural k -> p k.
Proof. intros [start step] k [n ->]. induction n; [easy|]. rewrite S_INR. auto using natural_INR. Qed.

Lemma recursion {A} (start : A) (successor : R -> A -> A) :
  exists s : R -> A, s 0 = start /\ forall k, natural k -> s (k + 1) = successor k (s k).
Proof.
  exists (fun k => nat_rect (fun _ => A) start (fun n => successor (INR n)) (count k)). split.
  - now rewrite count_zero.
  - intros k [n ->]. now rewrite count_next, count_INR.
Qed.

Lemma ceiling a : natural (ceil a) /\ a <= ceil a /\ (ceil a <= 0 \/ ceil a < a + 1).
Proof.
  unfold ceil. split; [apply natural_INR | split].
  - apply Rnot_lt_le. rewrite count_spec. lia.
  - destruct (count a) as [|n] eqn:value; [left; simpl; lra | right].
    assert (INR n < a) by (apply count_spec; lia). rewrite S_INR. lra.
Qed.

Lemma power_step a n : natural n -> a ^^ (n + 1) = a * a ^^ n.
Proof. intros [m ->]. unfold power. now rewrite count_next, count_INR. Qed.

Lemma power_sign a n : natural n -> (0 <= a -> 0 <= a ^^ n) /\ (0 < a -> 0 < a ^^ n).
Proof. split; [apply pow_le | apply pow_lt]. Qed.

Lemma sum_empty f : sum 0 f = 0.
Proof. unfold sum. now rewrite count_zero. Qed.

Lemma sum_step n f : natural n -> sum (n + 1) f = sum n f + f n.
Proof. intros [m ->]. unfold sum. now rewrite count_next, count_INR. Qed.

Lemma sum_congruence n f g : (forall i, natural i /\ i < n -> f i = g i) -> sum n f = sum n g.
Proof. intro H. unfold sum. apply sum_induction; simpl; [easy|]. intros i index ->. now rewrite H. Qed.

Lemma sum_monotone n f g : (forall i, natural i /\ i < n -> f i <= g i) -> sum n f <= sum n g.
Proof. intro H. unfold sum. apply sum_induction; simpl; [lra|]. intros i index%H. lra. Qed.

Lemma sum_of_ones n : natural n -> sum n (fun _ => 1) = n.
Proof. intros [m ->]. unfold sum. rewrite count_INR. induction m; [easy|]. rewrite S_INR. simpl. lra. Qed.

Lemma sum_pick n m f : natural m /\ m < n -> sum n (fun i => indicator (i = m) * f i) = f m.
Proof.
  intros [[k ->] below%count_spec]. unfold sum. set (g := fun i => _).
  enough (H : forall j, sum_first j g = if lt_dec k j then f (INR k) else 0) by (rewrite H; now destruct lt_dec).
  induction j; [easy|]. cbn [sum_first]. rewrite IHj. unfold g. destruct (Nat.eq_dec j k) as [->|other].
  - rewrite indicator_true by easy. do 2 destruct lt_dec; (lia || lra).
  - rewrite indicator_false by now apply not_INR. do 2 destruct lt_dec; (lia || lra).
Qed.

Lemma exp_add a b : exp (a + b) = exp a * exp b.
Proof. apply exp_plus. Qed.

Lemma exp_zero : exp 0 = 1.
Proof. apply exp_0. Qed.

Lemma exp_bounds a : 0 < exp a /\ 1 + a <= exp a.
Proof. auto using exp_pos, exp_ineq1_le. Qed.

Lemma exp_increasing a b : (a <= b -> exp a <= exp b) /\ (exp a <= exp b -> a <= b).
Proof. generalize (exp_increasing b a), (exp_lt_inv b a). lra. Qed.

Lemma exp_of_log a : 0 < a -> exp (ln a) = a.
Proof. apply exp_ln. Qed.

Lemma square_root a : 0 <= a -> 0 <= sqrt a /\ sqrt a * sqrt a = a.
Proof. auto using sqrt_pos, sqrt_sqrt. Qed.

Lemma derivative_unique f c a b : has_derivative f c a /\ has_derivative f c b -> a = b.
Proof. rewrite !has_derivative_limit. intros []. eapply uniqueness_limite; eauto. Qed.

Lemma derivative_affine a b c : has_derivative (fun s => a * s + b) c a.
Proof.
  intros eps positive. exists 1. split; [lra|]. intros h _.
  replace (_ - _ - _) with 0 by ring. rewrite Rabs_R0. generalize (Rabs_pos h). nra.
Qed.

Lemma derivative_add f g c a b :
  has_derivative f c a /\ has_derivative g c b -> has_derivative (fun s => f s + g s) c (a + b).
Proof. rewrite !has_derivative_limit. intros []. now apply derivable_pt_lim_plus. Qed.

Lemma derivative_multiply f g c a b :
  has_derivative f c a /\ has_derivative g c b -> has_derivative (fun s => f s * g s) c (a * g c + f c * b).
Proof. rewrite !has_derivative_limit. intros []. now apply derivable_pt_lim_mult. Qed.

Lemma derivative_chain f g c a b :
  has_derivative f (g c) a /\ has_derivative g c b -> has_derivative (fun s => f (g s)) c (a * b).
Proof. rewrite !has_derivative_limit. intros []. now apply (derivable_pt_lim_comp g f). Qed.

Lemma derivative_inverse c : c = 0 \/ has_derivative (fun s => 1 * / s) c (-1 * (1 * / c) ^^ 2).
Proof.
  destruct (Req_dec c 0) as [|nonzero]; [now left | right].
  eapply derivative_same; [|easy|].
  - exact (derivable_pt_lim_div _ _ c _ _ (derivable_pt_lim_const 1 c) (derivable_pt_lim_id c) nonzero).
  - unfold power, Rsqr, id, fct_cte. replace 2 with (INR 2) by (simpl; lra). rewrite count_INR. now field.
Qed.

Lemma derivative_exp c : has_derivative exp c (exp c).
Proof. apply has_derivative_limit, derivable_pt_lim_exp. Qed.

Lemma derivative_log c : 0 < c -> has_derivative ln c (1 * / c).
Proof. rewrite has_derivative_limit, Rmult_1_l. apply derivable_pt_lim_ln. Qed.

Lemma derivative_sum n (terms : R -> R -> R) c f :
  (forall i, natural i /\ i < n -> has_derivative (terms i) c (f i)) ->
  has_derivative (fun s => sum n (fun i => terms i s)) c (sum n f).
Proof.
  intro H. unfold sum. apply sum_induction; simpl.
  - apply has_derivative_limit, derivable_pt_lim_const.
  - intros i index earlier. apply derivative_add. auto.
Qed.

Lemma measure_extensionality {A} (mu nu : measure A) : (forall f, integral mu f = integral nu f) -> mu = nu.
Proof. destruct mu, nu. simpl. intros H%functional_extensionality. subst. f_equal; apply proof_irrelevance. Qed.

Lemma integral_counting n f : integral (counting n) f = sum n f.
Proof. easy. Qed.

Lemma integral_weighted {A} (mu : measure A) g f : integral (weighted mu g) f = integral mu (fun y => g y * f y).
Proof. easy. Qed.

Lemma integral_push {A B} (mu : measure A) (g : A -> B) f : integral (push mu g) f = integral mu (fun y => f (g y)).
Proof. easy. Qed.

Lemma derivative_laplace {A} (mu : measure A) support f g b c :
  probability mu support /\ (forall y, support y -> Rabs (f y) <= b /\ Rabs (g y) <= b) ->
  has_derivative (fun s => integral mu (fun y => f y * exp (s * g y))) c
    (integral mu (fun y => f y * g y * exp (c * g y))).
Proof.
  intros [mean bounded] eps positive. set (B := Rabs b + 1). set (E := exp (Rabs c * B)).
  assert (0 < B /\ b <= B) as [large above] by (generalize (Rabs_pos b), (Rle_abs b); unfold B; lra).
  assert (0 < E) by apply exp_pos.
  destruct (derivative_exp 0 (eps / (B * E * B))) as (delta & small & close).
  { apply Rdiv_lt_0_compat; auto using Rmult_lt_0_compat. }
  exists (delta / B). split; [now apply Rdiv_lt_0_compat|]. intros h near.
  replace (_ - _ - _) with (integral mu (fun y => f y * exp (c * g y) * (exp (h * g y) - 1 - h * g y))).
  - apply (integral_bounded mu support); [easy|]. intros y [fy gy]%bounded.
    assert (step : Rabs (h * g y) <= Rabs h * B) by (rewrite Rabs_mult; generalize (Rabs_pos h); nra).
    apply (Rmult_lt_compat_r B) in near; [|easy]. replace (delta / B * B) with delta in near by (field; lra).
    specialize (close (h * g y)). rewrite Rplus_0_l, exp_0, Rmult_1_l in close.
    replace (eps * Rabs h) with (B * E * (eps / (B * E * B) * (Rabs h * B))) by (field; lra).
    rewrite 2 Rabs_mult. apply Rmult_le_compat; auto using Rmult_le_pos, Rabs_pos.
    + apply Rmult_le_compat; auto using Rabs_pos; [lra|].
      rewrite Rabs_pos_eq by apply Rlt_le, exp_pos. apply (proj1 (exp_increasing _ _)).
      eapply Rle_trans; [apply Rle_abs|]. rewrite Rabs_mult. generalize (Rabs_pos c). nra.
    + eapply Rle_trans; [apply close; lra|]. apply Rmult_le_compat_l; [|easy].
      apply Rlt_le, Rdiv_lt_0_compat; auto using Rmult_lt_0_compat.
  - rewrite (integral_same mu _ (fun y =>
      f y * exp ((c + h) * g y) + (-1 * (f y * exp (c * g y)) + - h * (f y * g y * exp (c * g y))))).
    + rewrite !integral_add, !integral_scale. ring.
    + intro y. rewrite Rmult_plus_distr_r, exp_plus. ring.
Qed.

End Kernel.

(* The kernel's rules. Three small decision procedures, each proved sound, keep the proofs short. *)

(* Polynomial identities with rational coefficients, by the normaliser behind Coq's `ring`. *)

Import Ring_polynom.

Definition number (q : Q) : R :=
  match Qden q with xH => IZR (Qnum q) | d => IZR (Qnum q) / IZR (Zpos d) end.

Lemma number_Q2R q : number q = Q2R q.
Proof. destruct q as [n []]; unfold number, Q2R; simpl; lra. Qed.

Inductive expr := Var (i : positive) | Num (q : Q) | Add (a b : expr) | Mul (a b : expr) | Pow (a : expr) (n : N).

Fixpoint value (l : list R) (e : expr) : R :=
  match e with
  | Var i => BinList.nth 0 i l
  | Num q => number q
  | Add a b => value l a + value l b
  | Mul a b => value l a * value l b
  | Pow a n => value l a ^^ IZR (Z.of_N n)
  end.

Fixpoint for_ring (e : expr) : PExpr Q :=
  match e with
  | Var i => PEX Q i
  | Num q => PEc q
  | Add a b => PEadd (for_ring a) (for_ring b)
  | Mul a b => PEmul (for_ring a) (for_ring b)
  | Pow a n => PEpow (for_ring a) n
  end.

Lemma number_morphism : ring_morph 0 1 Rplus Rmult Rminus Ropp eq 0%Q 1%Q Qplus' Qmult' Qminus' Qopp Qeq_bool number.
Proof.
  split; try easy; intros; rewrite !number_Q2R; unfold Qplus', Qmult', Qminus';
    rewrite ?(Qeq_eqR _ _ (Qred_correct _));
    auto using Q2R_plus, Q2R_minus, Q2R_mult, Q2R_opp, Qeq_eqR, Qeq_bool_eq.
Qed.

Lemma power_literal a n : a ^^ IZR (Z.of_N n) = a ^ N.to_nat n.
Proof. unfold power. now rewrite <- N_nat_Z, <- INR_IZR_INZ, count_INR. Qed.

Lemma power_for_ring : power_theory 1 Rmult eq (fun n => IZR (Z.of_N n)) power.
Proof. split. intros. rewrite power_literal. apply R_power_theory. Qed.

Definition expanded e := norm_subst 0%Q 1%Q Qplus' Qmult' Qminus' Qopp Qeq_bool (triv_div 0%Q 1%Q Qeq_bool) O nil (for_ring e).

Lemma expanded_sound l a b : Peq Qeq_bool (expanded a) (expanded b) = true -> value l a = value l b.
Proof.
  pose (laws := Rth_ARth (Eqsth R) (Eq_ext Rplus Rmult Ropp) RTheory).
  assert (same : forall e, value l e = PEeval 0 1 Rplus Rmult Rminus Ropp number (fun n => IZR (Z.of_N n)) power l (for_ring e))
    by (induction e; simpl; congruence).
  rewrite !same.
  exact (ring_correct (Eqsth R) (Eq_ext _ _ _) laws number_morphism power_for_ring
    (triv_div_th (Eqsth R) (Eq_ext _ _ _) laws number_morphism) O l nil _ _ I).
Qed.

Fixpoint put (i : positive) (d e : expr) : expr :=
  match e with
  | Var j => if Pos.eqb i j then d else e
  | Num _ => e
  | Add a b => Add (put i d a) (put i d b)
  | Mul a b => Mul (put i d a) (put i d b)
  | Pow a n => Pow (put i d a) n
  end.

Lemma put_value l i d e : value l (Var i) = value l d -> value l (put i d e) = value l e.
Proof.
  intro given. induction e as [j| |a IHa b IHb|a IHa b IHb|a IHa]; cbn [put value]; rewrite ?IHa, ?IHb; trivial.
  destruct (Pos.eqb_spec i j) as [<-|]; [symmetry; exact given | reflexivity].
Qed.

(* An equation, after some equations that replace variables. *)
Inductive identity := Equal (a b : expr) | Given (i : positive) (d : expr) (rest : identity).

Fixpoint identity_holds (l : list R) (c : identity) : Prop :=
  match c with
  | Equal a b => value l a = value l b
  | Given i d rest => BinList.nth 0 i l = value l d -> identity_holds l rest
  end.

Fixpoint check_identity (replaced : expr -> expr) (c : identity) : bool :=
  match c with
  | Equal a b => Peq Qeq_bool (expanded (replaced a)) (expanded (replaced b))
  | Given i d rest => check_identity (fun e => put i d (replaced e)) rest
  end.

Lemma by_ring c : check_identity (fun e => e) c = true -> forall l, identity_holds l c.
Proof.
  intros H l. revert H. generalize (fun e => @eq_refl R (value l e) : value l ((fun e => e) e) = value l e).
  change (forall same : forall e, value l ((fun e => e) e) = value l e,
    check_identity (fun e => e) c = true -> identity_holds l c).
  generalize (fun e : expr => e). induction c; simpl; intros replaced same H.
  - rewrite <- (same a), <- (same b). now apply expanded_sound.
  - intro given. eapply IHc; [|exact H]. intro e. rewrite <- (same e).
    apply put_value, given.
Qed.

(* Classical tautologies, by case splits that take forced values first. *)

Inductive formula :=
  Atom (i : positive) | Top | Bottom | Not (p : formula) | And (p q : formula) | Or (p q : formula) | Imp (p q : formula).

Fixpoint meaning (l : list Prop) (f : formula) : Prop :=
  match f with
  | Atom i => BinList.nth True i l
  | Top => True
  | Bottom => False
  | Not p => ~ meaning l p
  | And p q => meaning l p /\ meaning l q
  | Or p q => meaning l p \/ meaning l q
  | Imp p q => meaning l p -> meaning l q
  end.

Definition truth (b : bool) := if b then Top else Bottom.
Definition opposite p := match p with Top => Bottom | Bottom => Top | Not q => q | _ => Not p end.
Definition joined p q := match p, q with Bottom, _ | _, Bottom => Bottom | Top, r | r, Top => r | _, _ => And p q end.

Lemma joined_meaning l p q : meaning l (joined p q) = (meaning l p /\ meaning l q).
Proof.
  apply propositional_extensionality.
  destruct p, q; try reflexivity; (split; [intro H; now split | now intros []]).
Qed.

Lemma opposite_meaning l p : meaning l (opposite p) = ~ meaning l p.
Proof. apply propositional_extensionality. destruct p; simpl; try easy; tauto. Qed.

(* The formula with one atom decided, in terms of And and Not alone. *)
Fixpoint decided (i : positive) (b : bool) (f : formula) : formula :=
  match f with
  | Atom j => if Pos.eqb i j then truth b else f
  | Top | Bottom => f
  | Not p => opposite (decided i b p)
  | And p q => joined (decided i b p) (decided i b q)
  | Or p q => opposite (joined (opposite (decided i b p)) (opposite (decided i b q)))
  | Imp p q => opposite (joined (decided i b p) (opposite (decided i b q)))
  end.

Lemma decided_meaning l i b f :
  (meaning l (truth b) <-> meaning l (Atom i)) -> meaning l (decided i b f) = meaning l f.
Proof.
  intros H%propositional_extensionality. induction f as [j| | |p IHp|p IHp q IHq|p IHp q IHq|p IHp q IHq];
    simpl; repeat rewrite ?opposite_meaning, ?joined_meaning, ?IHp, ?IHq; try reflexivity.
  - now destruct (Pos.eqb_spec i j) as [<-|].
  - apply propositional_extensionality. clear. tauto.
  - apply propositional_extensionality. clear. tauto.
Qed.

Fixpoint forced (f : formula) : option positive :=
  match f with
  | Atom i | Not (Atom i) => Some i
  | And p q => match forced p with None => forced q | found => found end
  | _ => None
  end.

Fixpoint first_atom (f : formula) : positive :=
  match f with Atom i => i | Not p | And p _ | Or p _ | Imp p _ => first_atom p | _ => xH end.

Fixpoint refuted (fuel : nat) (f : formula) : bool :=
  match f, fuel with
  | Bottom, _ => true
  | Top, _ | _, O => false
  | _, S fuel =>
    let i := match forced f with Some i => i | None => first_atom f end in
    if refuted fuel (decided i true f) then refuted fuel (decided i false f) else false
  end.

Lemma refuted_sound l fuel : forall f, refuted fuel f = true -> ~ meaning l f.
Proof.
  induction fuel; intros f H; [now destruct f|].
  assert (f = Bottom \/ exists i, refuted fuel (decided i true f) = true /\ refuted fuel (decided i false f) = true)
    as [->|(i & yes%IHfuel & no%IHfuel)]; [|easy|].
  { destruct f; auto; try discriminate; right; eexists; apply andb_prop; exact H. }
  destruct (classic (meaning l (Atom i))).
  - now rewrite <- (decided_meaning l i true f).
  - now rewrite <- (decided_meaning l i false f).
Qed.

Lemma by_logic atoms f : refuted (S (Pos.to_nat atoms)) (Not f) = true -> forall l, meaning l f.
Proof. intros H l. apply NNPP. exact (refuted_sound l _ _ H). Qed.

(* Farkas: comparisons whose weighted sum is absurd. *)

Inductive comparison := Le (a b : R) (m : Q) | Lt (a b : R) (m : Q) | Eq (a b m : R).
Inductive comparisons := Last (c : comparison) | Also (c : comparison) (rest : comparisons).

Definition compares c := match c with Le a b _ => a <= b | Lt a b _ => a < b | Eq a b _ => a = b end.
Definition slack c :=
  match c with Le a b m | Lt a b m => number m * (b + -1 * a) | Eq a b m => m * (b + -1 * a) end.
Definition is_positive (q : Q) := (0 <? Qnum q)%Z.
Definition is_valid c := match c with Le _ _ m | Lt _ _ m => is_positive m | _ => true end.
Definition is_strict c := match c with Lt _ _ _ => true | _ => false end.

Fixpoint all_compare cs := match cs with Last c => compares c | Also c rest => compares c /\ all_compare rest end.
Fixpoint all_slack s cs := match cs with Last c => s + slack c | Also c rest => all_slack (s + slack c) rest end.
Fixpoint check_farkas (total : Q) (strict : bool) cs : bool :=
  match cs with
  | Last c => is_valid c && (if strict || is_strict c then negb (is_positive total) else is_positive (- total))
  | Also c rest => is_valid c && check_farkas total (strict || is_strict c) rest
  end.

Lemma is_positive_spec q : if is_positive q then 0 < number q else number q <= 0.
Proof.
  rewrite number_Q2R, <- RMicromega.Q2R_0. unfold is_positive.
  destruct (Z.ltb_spec 0 (Qnum q)); [apply Qlt_Rlt | apply Qle_Rle]; unfold Qlt, Qle; simpl; lia.
Qed.

Definition signed (strict : bool) s := if strict then 0 < s else 0 <= s.

Lemma slack_signed strict s c :
  signed strict s -> is_valid c = true -> compares c -> signed (strict || is_strict c) (s + slack c).
Proof.
  destruct c as [a b m|a b m|]; simpl; intros sign valid H;
    try (generalize (is_positive_spec m); rewrite valid); destruct strict; simpl in *; subst; nra.
Qed.

Lemma by_farkas cs total : check_farkas total false cs = true -> all_slack 0 cs = number total -> ~ all_compare cs.
Proof.
  generalize (Rle_refl 0 : signed false 0). generalize false, 0.
  induction cs; simpl; intros strict s sign [valid rest]%andb_prop sums H.
  - generalize (slack_signed _ _ _ sign valid H), (is_positive_spec total), (is_positive_spec (- total)).
    rewrite sums, (Ring_theory.morph_opp number_morphism).
    destruct (strict || is_strict c), (is_positive total), (is_positive (- total)); simpl; easy || lra.
  - destruct H as [first others]. exact (IHcs _ _ (slack_signed _ _ _ sign valid first) rest sums others).
Qed.

(* The normal form. Propositions that are equivalent are equal. *)

Definition same A (a : A) : a = a := eq_refl.
Definition flip A (a b : A) : a = b -> b = a := @eq_sym A a b.
Definition chain A (a b c : A) : a = b -> b = c -> a = c := @eq_trans A a b c.
Definition inside A B (f : A -> B) (a b : A) : a = b -> f a = f b := @f_equal A B f a b.
Definition pointwise A B (f g : A -> B) : (forall x, f x = g x) -> f = g := functional_extensionality f g.

Lemma equivalent (p q : Prop) : p = q -> (p -> q) /\ (q -> p).
Proof. now intros ->. Qed.

Lemma is_true (p : Prop) : p -> p = True.
Proof. intro. now apply propositional_extensionality. Qed.

Lemma is_false (p : Prop) : ~ p -> p = False.
Proof. intro. now apply propositional_extensionality. Qed.

Lemma not_of_true : (~ True) = False.
Proof. now apply is_false. Qed.

Lemma not_of_false : (~ False) = True.
Proof. now apply is_true. Qed.

Lemma indicator_of_true : indicator True = 1.
Proof. now apply indicator_true. Qed.

Lemma indicator_of_false : indicator False = 0.
Proof. now apply indicator_false. Qed.

Lemma lt_as_le a b : (a < b) = ~ b <= a.
Proof. apply propositional_extensionality. lra. Qed.

Lemma le_scaled a b c d m : is_positive m = true -> b + -1 * a = number m * (d + -1 * c) -> (a <= b) = (c <= d).
Proof. intros H E. generalize (is_positive_spec m). rewrite H. intro. apply propositional_extensionality. nra. Qed.

Lemma eq_scaled a b c d m :
  is_positive m || is_positive (- m) = true -> b + -1 * a = number m * (d + -1 * c) -> (a = b) = (c = d).
Proof.
  intros H E. generalize (is_positive_spec m), (is_positive_spec (- m)).
  rewrite (Ring_theory.morph_opp number_morphism).
  destruct (is_positive m), (is_positive (- m)); try discriminate; intros; apply propositional_extensionality; nra.
Qed.

Definition decision (b : bool) := if b then True else False.

Lemma le_constant a b q : b + -1 * a = number q -> (a <= b) = decision (negb (is_positive (- q))).
Proof.
  intro. generalize (is_positive_spec (- q)). rewrite (Ring_theory.morph_opp number_morphism).
  destruct is_positive; intro; [apply is_false | apply is_true]; lra.
Qed.

Lemma eq_constant a b q : b + -1 * a = number q -> (a = b) = decision (negb (is_positive q || is_positive (- q))).
Proof.
  intro. generalize (is_positive_spec q), (is_positive_spec (- q)). rewrite (Ring_theory.morph_opp number_morphism).
  destruct (is_positive q), (is_positive (- q)); intros; apply is_false + apply is_true; lra.
Qed.

Definition number_ceiling (q : Q) : Z := Z.max 0 (Qround.Qceiling q).

Lemma ceil_number q : ceil (number q) = IZR (number_ceiling q).
Proof.
  unfold ceil, count, number_ceiling. rewrite INR_IZR_INZ, ZifyInst.of_nat_to_nat_eq, number_Q2R. do 2 f_equal.
  rewrite <- (tech_up _ (1 - Qround.Qceiling q)); [lia| |];
    generalize (Qle_Rle _ _ (Qround.Qle_ceiling q)), (Qlt_Rlt _ _ (Qround.Qceiling_lt q));
    unfold Q2R; cbn [inject_Z Qnum Qden]; rewrite !minus_IZR; lra.
Qed.

Lemma natural_number q : natural (number q) = decision (Qeq_bool q (inject_Z (number_ceiling q))).
Proof.
  generalize (ceil_number q). change (IZR (number_ceiling q)) with (number (inject_Z (number_ceiling q))).
  destruct Qeq_bool eqn:test; intro H.
  - apply is_true. rewrite (Ring_theory.morph_eq number_morphism _ _ test), <- H. apply natural_INR.
  - apply is_false. intros [n E]. apply (Qeq_bool_neq _ _ test), eqR_Qeq.
    rewrite <- !number_Q2R, <- H, E. unfold ceil. now rewrite count_INR.
Qed.

Lemma number_order p q : if Qle_bool p q then number p <= number q else number q < number p.
Proof.
  rewrite !number_Q2R. generalize (Qle_bool_iff p q). destruct Qle_bool; intro H.
  - now apply Qle_Rle, H.
  - apply Qlt_Rlt, Qnot_le_lt. now rewrite <- H.
Qed.

Lemma max_number p q : Rmax (number p) (number q) = number (if Qle_bool p q then q else p).
Proof. generalize (number_order p q). unfold Rmax. destruct Qle_bool, Rle_dec; lra. Qed.

Lemma min_number p q : Rmin (number p) (number q) = number (if Qle_bool p q then p else q).
Proof. generalize (number_order p q). unfold Rmin. destruct Qle_bool, Rle_dec; lra. Qed.

Lemma relu_number q : relu (number q) = number (if Qle_bool q 0 then 0%Q else q).
Proof. exact (max_number q 0). Qed.

Lemma abs_number q : Rabs (number q) = number (if Qle_bool 0 q then q else Qopp q).
Proof.
  generalize (number_order 0 q). change (number 0) with 0. unfold Rabs.
  destruct Qle_bool, Rcase_abs; rewrite ?(Ring_theory.morph_opp number_morphism); lra.
Qed.

Lemma inv_number q : / number q = number (/ q).
Proof. rewrite !number_Q2R, RMicromega.Q2R_inv_ext. destruct Qeq_bool eqn:zero; [|easy].
  rewrite (RMicromega.Qeq_true _ _ zero), RMicromega.Q2R_0. apply Rinv_0.
Qed.

(* Sums and integrals are linear, and move past a finite sum. *)

Inductive combination (A : Type) := Nothing | Plus (rest : combination A) (c : R) (f : A -> R).

Fixpoint combined A (each : (A -> R) -> R) (fs : combination A) : R :=
  match fs with Nothing _ => 0 | Plus _ rest c f => combined A each rest + c * each f end.

Lemma integral_linear A (mu : measure A) f fs :
  (forall y, f y = combined A (fun g => g y) fs) -> integral mu f = combined A (integral mu) fs.
Proof.
  intros ->%functional_extensionality. induction fs; simpl.
  - rewrite (integral_same mu _ (fun y => 0 * 0)), integral_scale; intros; ring.
  - now rewrite integral_add, integral_scale, IHfs.
Qed.

Lemma sum_linear n f fs : (forall i, f i = combined R (fun g => g i) fs) -> sum n f = combined R (sum n) fs.
Proof. exact (integral_linear R (counting n) f fs). Qed.

Lemma integral_swap A (mu : measure A) n f :
  integral mu (fun y => sum n (f y)) = sum n (fun j => integral mu (fun y => f y j)).
Proof.
  unfold sum. induction (count n); simpl.
  - now apply (integral_linear A mu _ (Nothing A)).
  - rewrite integral_add. congruence.
Qed.

Lemma sum_swap m n f : sum m (fun i => sum n (f i)) = sum n (fun j => sum m (fun i => f i j)).
Proof. exact (integral_swap R (counting m) n f). Qed.

Lemma into_sum a c n f g : a = c * sum n f -> (forall i, c * f i = g i) -> a = sum n g.
Proof. intros -> <-%functional_extensionality. symmetry. exact (integral_scale R (counting n) c f). Qed.

(* Statements are shown with a - b and - a, which the kernel writes as products with -1. *)

Lemma minus_as_sum : Rminus = fun a b => a + -1 * b.
Proof. extensionality a. extensionality b. ring. Qed.

Lemma opp_as_product : Ropp = fun a => -1 * a.
Proof. extensionality a. ring. Qed.

Ltac as_in_kernel := try rewrite minus_as_sum; try rewrite opp_as_product.

Notation "a :r l" := (@cons R a l) (at level 60, right associativity, only parsing).
Notation "a :p l" := (@cons Prop a l) (at level 100, right associativity, only parsing).
Notation no_reals := (@nil R) (only parsing).
Notation no_propositions := (@nil Prop) (only parsing).
Definition checked : true = true := eq_refl.

Global Strategy 100 [sum power ceil relu indicator natural has_derivative probability counting weighted push
  integral IZR Rle Rabs Rmax Rmin exp ln sqrt].

(* Evaluation at a witness: finite sums and quantifiers written out, and enclosures of irrational numbers. *)

Lemma count_number q : count (number q) = Z.to_nat (number_ceiling q).
Proof.
  apply INR_eq. change (INR (count _)) with (ceil (number q)).
  rewrite ceil_number, INR_IZR_INZ, Z2Nat.id; [easy | apply Z.le_max_l].
Qed.

Fixpoint written_out {A} (join : A -> A -> A) (none : A) (f : R -> A) (n : nat) : A :=
  match n with O => none | S m => join (written_out join none f m) (f (IZR (Z.of_nat m))) end.

Lemma sum_number q f : sum (number q) f = written_out Rplus 0 f (Z.to_nat (number_ceiling q)).
Proof.
  unfold sum. rewrite count_number. induction (Z.to_nat _); cbn [sum_first written_out]; [easy|].
  rewrite INR_IZR_INZ. congruence.
Qed.

Lemma forall_number n q (p : R -> Prop) :
  n = number q -> written_out and True p (Z.to_nat (number_ceiling q)) -> forall i, natural i /\ i < n -> p i.
Proof.
  intros -> all i [[m ->] below%count_spec]. rewrite count_number in below. rewrite INR_IZR_INZ.
  induction below; destruct all; auto.
Qed.

Lemma from_true (p : Prop) : p = True -> p.
Proof. now intros ->. Qed.

Lemma from_false (p : Prop) : p = False -> ~ p.
Proof. now intros ->. Qed.

Lemma counterexample A (p : A -> Prop) x : p x = False -> (forall y, p y) = False.
Proof. intro H. apply is_false. intro all. rewrite <- H. apply all. Qed.

Lemma example A (p : A -> Prop) x : p x = True -> (exists y, p y) = True.
Proof. intro H. apply is_true. exists x. now rewrite H. Qed.

Lemma no_example (guard p : R -> Prop) : (forall i, guard i -> ~ p i) = True -> (exists i, guard i /\ p i) = False.
Proof. intro H. apply is_false. intros (i & index & holds). now apply (from_true _ H i). Qed.

Lemma power_halved a n odd :
  a ^^ IZR (Z.of_N (2 * n + N.b2n odd)) = a ^^ IZR (Z.of_N n) * a ^^ IZR (Z.of_N n) * (if odd then a else 1).
Proof.
  rewrite !power_literal. replace (N.to_nat _) with (N.to_nat n + N.to_nat n + Nat.b2n odd)%nat by (destruct odd; cbn [N.b2n Nat.b2n]; lia).
  rewrite !pow_add. destruct odd; simpl; ring.
Qed.

Definition positive_on A (mu : measure A) (support : A -> Prop) :=
  forall f, (forall y, support y -> 0 <= f y) -> 0 <= integral mu f.

Lemma counting_positive n (support : R -> Prop) :
  (forall i, natural i /\ i < n -> support i) = True -> positive_on R (counting n) support.
Proof.
  intros H f sign. simpl. unfold sum. apply sum_induction; simpl; [lra|].
  intros i index%(from_true _ H)%sign. lra.
Qed.

Lemma push_positive A B mu g support : positive_on A mu (fun y => support (g y)) -> positive_on B (push mu g) support.
Proof. intros H f sign. apply H. auto. Qed.

Lemma weighted_positive A mu g (support : A -> Prop) :
  positive_on A mu (fun y => g y = 0 \/ 0 <= g y /\ support y) -> positive_on A (weighted mu g) support.
Proof. intros H f sign. apply H. intros y [->|[density inside%sign]]; nra. Qed.

Lemma same_positive A mu nu support : mu = nu -> positive_on A nu support -> positive_on A mu support.
Proof. now intros ->. Qed.

Lemma is_probability A (mu : measure A) support :
  (integral mu (fun _ => 1) = 1) = True -> positive_on A mu support -> probability mu support = True.
Proof. intros mass H. apply is_true. split; [now rewrite mass|]. intros f bound inside. apply H. firstorder. Qed.

Lemma no_probability A (mu : measure A) support :
  (integral mu (fun _ => 1) = 1) = False -> probability mu support = False.
Proof. intro mass. apply is_false. intros [H _]. now rewrite <- mass. Qed.

(* Each enclosure is proposed with the proof, and tested here in rational arithmetic. *)

Definition within (x : R) (low high : Q) : Prop := Q2R low <= x <= Q2R high.
Infix "<=!" := Qle_bool (at level 35, only parsing).

Lemma tested_le p q : p <=! q = true -> Q2R p <= Q2R q.
Proof. intro. now apply Qle_Rle, Qle_bool_iff. Qed.

Lemma tested_positive q : is_positive q = true -> 0 < Q2R q.
Proof. intro H. generalize (is_positive_spec q). now rewrite H, number_Q2R. Qed.

Ltac tests :=
  unfold within; intros;
  repeat match goal with
  | H : _ && _ = true |- _ => apply andb_prop in H as []
  | H : _ || _ = true |- _ => apply orb_prop in H as []
  | H : _ <=! _ = true |- _ => apply tested_le in H
  | H : is_positive _ = true |- _ => apply tested_positive in H
  end;
  rewrite ?number_Q2R, ?Q2R_plus, ?Q2R_mult, ?Q2R_opp, ?RMicromega.Q2R_0, ?RMicromega.Q2R_1 in *.

Lemma num_within q : within (number q) q q.
Proof. tests. lra. Qed.

Lemma add_within x a b y c d l h : within x a b -> within y c d ->
  l <=! (a + c) && (b + d) <=! h = true -> within (x + y) l h.
Proof. tests. lra. Qed.

Lemma scaled_between x a b y l h : a <= x <= b -> l <= a * y <= h -> l <= b * y <= h -> l <= x * y <= h.
Proof. destruct (Rle_dec 0 y); nra. Qed.

Lemma mul_within x a b y c d l h : within x a b -> within y c d ->
  (let ok p := l <=! p && p <=! h in ok (a * c) && ok (a * d) && ok (b * c) && ok (b * d))%Q = true -> within (x * y) l h.
Proof.
  cbv zeta. tests. apply (scaled_between _ (Q2R a) (Q2R b)); [easy| |];
    rewrite Rmult_comm; apply (scaled_between _ (Q2R c) (Q2R d)); lra.
Qed.

Lemma inv_within x a b l h : within x a b ->
  is_positive a && (l * b) <=! 1 && 1 <=! (h * a) || is_positive (- b) && 1 <=! (l * b) && (h * a) <=! 1 = true ->
  within (/ x) l h.
Proof.
  tests.
  - assert (/ Q2R b <= / x <= / Q2R a) by (split; apply Rinv_le_contravar; lra).
    assert (Q2R a * / Q2R a = 1 /\ Q2R b * / Q2R b = 1) by (split; field; lra). nra.
  - assert (/ - Q2R a <= / - x <= / - Q2R b) as order by (split; apply Rinv_le_contravar; lra).
    rewrite !Rinv_opp in order. assert (Q2R a * / Q2R a = 1 /\ Q2R b * / Q2R b = 1) by (split; field; lra). nra.
Qed.

Lemma max_within x a b y c d l h : within x a b -> within y c d ->
  (l <=! a || l <=! c) && b <=! h && d <=! h = true -> within (Rmax x y) l h.
Proof. unfold Rmax. destruct Rle_dec; tests; lra. Qed.

Lemma min_within x a b y c d l h : within x a b -> within y c d ->
  (b <=! h || d <=! h) && l <=! a && l <=! c = true -> within (Rmin x y) l h.
Proof. unfold Rmin. destruct Rle_dec; tests; lra. Qed.

Lemma relu_within x a b l h : within x a b -> (l <=! a || l <=! 0) && b <=! h && 0 <=! h = true -> within (relu x) l h.
Proof. intro H. exact (max_within x a b 0 0 0 l h H (num_within 0)). Qed.

Lemma abs_within x a b l h : within x a b ->
  (l <=! a || l <=! (- b) || l <=! 0) && b <=! h && (- a) <=! h = true -> within (Rabs x) l h.
Proof. unfold Rabs. destruct Rcase_abs; tests; lra. Qed.

Lemma sqrt_within x a b l h : within x a b -> (l * l) <=! a && b <=! (h * h) && 0 <=! h = true -> within (sqrt x) l h.
Proof. tests. destruct (Kernel.square_root x); nra. Qed.

(* exp q >= (1 + q/2^k)^(2^k), squared k times and rounded down to multiples of 1/unit. *)
Definition floor_at (unit : positive) (q : Q) : Q := Z.max 0 (Qround.Qfloor (q * (Zpos unit # 1))) # unit.

Fixpoint below_exp (unit : positive) (k : nat) (q : Q) : Q :=
  floor_at unit match k with O => 1 + q | S k => let root := below_exp unit k (q * (1 # 2)) in root * root end.

Lemma floor_at_spec unit q x : Q2R q <= x -> 0 <= x -> 0 <= Q2R (floor_at unit q) <= x.
Proof.
  intros above sign. generalize (Qle_Rle _ _ (Qround.Qfloor_le (q * (Zpos unit # 1)))). rewrite Q2R_mult.
  unfold floor_at. generalize (Qround.Qfloor (q * (Zpos unit # 1))), (Q2R q), above. clear above. intros z y above.
  unfold Q2R. cbn [Qnum Qden inject_Z]. assert (0 < IZR (Zpos unit)) by now apply IZR_lt.
  assert (0 < / IZR (Zpos unit) /\ IZR (Zpos unit) * / IZR (Zpos unit) = 1) by (split; [now apply Rinv_0_lt_compat | field; lra]).
  destruct (Z.max_spec 0 z) as [[positive%IZR_lt ->]|[_ ->]]; [|lra]. intro. assert (IZR z <= x * IZR (Zpos unit)) by nra. nra.
Qed.

Lemma below_exp_spec unit k : forall q, 0 <= Q2R (below_exp unit k q) <= exp (Q2R q).
Proof.
  induction k; intro q; apply floor_at_spec; try apply Rlt_le, exp_pos.
  - rewrite Q2R_plus, RMicromega.Q2R_1. apply exp_ineq1_le.
  - specialize (IHk (q * (1 # 2))%Q). cbv zeta. rewrite Q2R_mult in *.
    replace (Q2R q) with (Q2R q * Q2R (1 # 2) + Q2R q * Q2R (1 # 2)) by (unfold Q2R; simpl; lra).
    rewrite exp_plus. now apply Rmult_le_compat.
Qed.

Definition exp_test unit k a b l h := l <=! below_exp unit k a && 1 <=! (h * below_exp unit k (- b)).

Lemma exp_test_spec unit k a b l h : exp_test unit k a b l h = true -> Q2R l <= exp (Q2R a) /\ exp (Q2R b) <= Q2R h.
Proof.
  generalize (below_exp_spec unit k a), (below_exp_spec unit k (- b)), (exp_pos (Q2R b)). unfold exp_test. tests.
  assert (exp (Q2R b) * exp (- Q2R b) = 1) by (rewrite exp_Ropp; field; lra).
  assert (0 < Q2R h) by nra. assert (1 <= Q2R h * exp (- Q2R b)) by nra. nra.
Qed.

Lemma exp_within unit k x a b l h : within x a b -> exp_test unit k a b l h = true -> within (exp x) l h.
Proof.
  unfold within. intros H test%exp_test_spec.
  generalize (Kernel.exp_increasing (Q2R a) x), (Kernel.exp_increasing x (Q2R b)). lra.
Qed.

Lemma log_within unit k x a b l h : within x a b -> exp_test unit k h l b a = true -> within (ln x) l h.
Proof.
  unfold within. intros H test%exp_test_spec. generalize (exp_pos (Q2R l)). intro.
  split; apply (proj2 (Kernel.exp_increasing _ _)); rewrite exp_ln; lra.
Qed.

Lemma within_point x q : within x q q -> x = number q.
Proof. tests. lra. Qed.

Lemma within_ceil x a b : within x a b -> Z.eqb (number_ceiling a) (number_ceiling b) = true -> ceil x = IZR (number_ceiling a).
Proof.
  unfold within. rewrite <- ceil_number, <- !number_Q2R. intros H same%Z.eqb_eq.
  assert (monotone : forall u v, u <= v -> (count u <= count v)%nat).
  { intros u v order. apply Nat.nlt_ge. intros less%count_spec. assert (INR (count v) < v) as absurd%count_spec by lra. lia. }
  unfold ceil. f_equal. generalize (monotone _ _ (proj1 H)), (monotone _ _ (proj2 H)). rewrite !count_number. lia.
Qed.

Lemma le_within x y l h (holds : bool) : within (y + -1 * x) l h ->
  (if holds then 0 <=! l else is_positive (- h)) = true -> (x <= y) = decision holds.
Proof. destruct holds; tests; [apply is_true | apply is_false]; lra. Qed.

Lemma lt_within x y l h (holds : bool) : within (y + -1 * x) l h ->
  (if holds then is_positive l else h <=! 0) = true -> (x < y) = decision holds.
Proof. destruct holds; tests; [apply is_true | apply is_false]; lra. Qed.

Lemma eq_within x y l h (holds : bool) : within (y + -1 * x) l h ->
  (if holds then 0 <=! l && h <=! 0 else is_positive l || is_positive (- h)) = true -> (x = y) = decision holds.
Proof. destruct holds; tests; apply is_true + apply is_false; lra. Qed.


Definition statement : Prop :=
  (* variables *)
  forall (N d eta : ℝ),
  forall (w : ℝ -> ℝ),
  forall (x : ℝ -> ℝ -> ℝ),
  forall (y : ℝ -> ℝ),
  (* definitions *)
  forall (gradient : ℝ -> ℝ),
  forall (H0_x H0_y : ℝ -> ℝ -> ℝ),
  forall (H1_y : ℝ -> ℝ -> ℝ -> ℝ),
  gradient = (fun i => / 2 * (/ N * sum N (fun j => 2 * (sum d (fun k => x j k * w k) - y j) * x j i))) ->
  H0_x = x ->
  H0_y = (fun i j : ℝ => y i) ->
  H1_y 0 = H0_y ->
  (forall i : ℝ, natural i -> H1_y (i + 1) = (fun j k => H1_y i j k + sum (N + 1 + -1) (fun l => sum d (fun m => H0_x j m * H0_x l m) * (eta * H1_y i l k + sum d (fun m => eta * (- w m) * H0_x l m))) / (N + 1 + -1))) ->
  (* hypotheses *)
  natural N ->
  1 <= N ->
  natural d ->
  1 <= d ->
  (* conclusion *)
  (forall f : ℝ -> ℝ, has_derivative (fun i => sum N (fun j => (sum d (fun k => x j k * (w k + i * f k)) - y j) ^^ 2) / N / 2) 0 (sum d (fun i => gradient i * f i))) /\
  (forall i : ℝ, natural i /\ i < N + 1 -> H1_y 1 i 0 = y i - sum d (fun j => x i j * (- eta * gradient j))).

Module Proof_of_not_wrong_sign.
Section Steps.
Definition t0 := (IZR 0).
Definition t1 := (indicator (@eq R t0 t0)).
Definition t2 := (IZR 1).
Definition t3 := (Num (Qmake 0 1)).
Definition t4 := (Num (Qmake (-1) 1)).
Definition t5 := (by_ring (Equal (Add t3 (Mul t4 t3)) t3) ltac:(vm_cast_no_check checked)).
Definition s0 : (@eq R t1 t2) := (chain R t1 (indicator True) t2 (inside Prop R (fun b0 : Prop => (indicator b0)) (@eq R t0 t0) True (eq_constant t0 t0 (Qmake 0 1) (t5 no_reals))) indicator_of_true).
Definition t6 := (indicator (@eq R t0 t2)).
Definition t7 := (Qmake 1 1).
Definition t8 := (Num t7).
Definition t9 := (by_ring (Equal (Add t8 (Mul t4 t3)) t8) ltac:(vm_cast_no_check checked)).
Definition s1 : (@eq R t6 t0) := (chain R t6 (indicator False) t0 (inside Prop R (fun b0 : Prop => (indicator b0)) (@eq R t0 t2) False (eq_constant t0 t2 t7 (t9 no_reals))) indicator_of_false).
Definition t10 := (Rplus t1 t6).
Definition t11 := (Rplus t2 t0).
Definition t12 := (fun b0 : R => (Rplus t2 b0)).
Definition t13 := (by_ring (Equal (Add t8 t3) t8) ltac:(vm_cast_no_check checked)).
Definition s2 : (@eq R t10 t2) := (chain R t10 t11 t2 (chain R t10 (Rplus t2 t6) t11 (inside R R (fun b0 : R => (Rplus b0 t6)) t1 t2 s0) (inside R R t12 t6 t0 s1)) (t13 no_reals)).
Definition t14 := (fun b0 : R => (fun b1 : R => (Rplus (indicator (@eq R b0 t0)) (indicator (@eq R b0 t2))))).
Definition t15 := (fun b0 : (R -> R) => (b0 t0)).
Definition t16 := (fun b0 : (R -> R -> R) => (b0 t0)).
Definition s3 (x0 : (R -> R -> R -> R)) (x1 : (R -> R -> R)) (h2 : (@eq (R -> R -> R) (x0 t0) x1)) (h3 : (@eq (R -> R -> R) x1 t14)) : (@eq R (x0 t0 t0 t0) t2) := (chain R (x0 t0 t0 t0) (x1 t0 t0) t2 (inside (R -> R) R t15 (x0 t0 t0) (x1 t0) (inside (R -> R -> R) (R -> R) t16 (x0 t0) x1 h2)) (chain R (x1 t0 t0) t10 t2 (inside (R -> R) R t15 (x1 t0) (fun b0 : R => t10) (inside (R -> R -> R) (R -> R) t16 x1 t14 h3)) s2)).
Definition t17 := (Rplus t2 t2).
Definition t18 := (IZR (-1)).
Definition t19 := (Rplus t17 t18).
Definition t20 := (IZR 2).
Definition t21 := (Num (Qmake 2 1)).
Definition t22 := (by_ring (Equal (Add t8 t8) t21) ltac:(vm_cast_no_check checked)).
Definition t23 := (by_ring (Equal (Add t21 t4) t8) ltac:(vm_cast_no_check checked)).
Definition s4 : (@eq R t19 t2) := (chain R t19 (Rplus t20 t18) t2 (inside R R (fun b0 : R => (Rplus b0 t18)) t17 t20 (t22 no_reals)) (t23 no_reals)).
Definition t24 := (Rmult t2 t2).
Definition t25 := (by_ring (Equal (Mul t8 t8) t8) ltac:(vm_cast_no_check checked)).
Definition s5 : (@eq R t24 t2) := (t25 no_reals).
Definition t26 := (Rmult t6 t1).
Definition t27 := (Rplus (Rmult t1 t1) t26).
Definition t28 := (fun b0 : R => (Rmult t2 b0)).
Definition t29 := (by_ring (Equal (Mul t3 t8) t3) ltac:(vm_cast_no_check checked)).
Definition s6 : (@eq R t27 t2) := (chain R t27 t11 t2 (chain R t27 (Rplus t2 t26) t11 (inside R R (fun b0 : R => (Rplus b0 t26)) (Rmult t1 t1) t2 (chain R (Rmult t1 t1) t24 t2 (chain R (Rmult t1 t1) (Rmult t2 t1) t24 (inside R R (fun b0 : R => (Rmult b0 t1)) t1 t2 s0) (inside R R t28 t1 t2 s0)) s5)) (inside R R t12 t26 t0 (chain R t26 (Rmult t0 t2) t0 (chain R t26 (Rmult t0 t1) (Rmult t0 t2) (inside R R (fun b0 : R => (Rmult b0 t1)) t6 t0 s1) (inside R R (fun b0 : R => (Rmult t0 b0)) t1 t2 s0)) (t29 no_reals)))) (t13 no_reals)).
Definition t30 (b1 : R) := (indicator (@eq R b1 t0)).
Definition t31 (b1 : R) (b0 : R) := (Rplus (Rmult (indicator (@eq R b0 t0)) (t30 b1)) (Rmult (indicator (@eq R b0 t2)) (t30 b1))).
Definition t32 := (fun b0 : R => (fun b1 : R => (t31 b1 b0))).
Definition t33 (b0 : R) := (Rplus (Rmult t1 (t30 b0)) (Rmult t6 (t30 b0))).
Definition s7 (x4 : (R -> R -> R)) (h5 : (@eq (R -> R -> R) x4 t32)) : (@eq R (x4 t0 t0) t2) := (chain R (x4 t0 t0) t27 t2 (inside (R -> R) R t15 (x4 t0) (fun b0 : R => (t33 b0)) (inside (R -> R -> R) (R -> R) t16 x4 t32 h5)) s6).
Definition t34 (x4 : (R -> R -> R)) (b3 : R) (b1 : R) := (sum t2 (fun b4 : R => (Rmult (x4 b1 b4) (x4 b3 b4)))).
Definition t35 := (Rmult t2 (Rmult t18 t0)).
Definition t36 (x4 : (R -> R -> R)) (b3 : R) := (sum t2 (fun b4 : R => (Rmult t35 (x4 b3 b4)))).
Definition t37 := (Rinv t19).
Definition t38 (x0 : (R -> R -> R -> R)) (x4 : (R -> R -> R)) := (forall b0 : R, ((natural b0) -> (@eq (R -> R -> R) (x0 (Rplus b0 t2)) (fun b1 : R => (fun b2 : R => (Rplus (x0 b0 b1 b2) (Rmult (sum t19 (fun b3 : R => (Rmult (t34 x4 b3 b1) (Rplus (Rmult t2 (x0 b0 b3 b2)) (t36 x4 b3))))) t37))))))).
Definition t39 (b1 : R) := (Rmult t20 (Rplus (sum t2 (fun b2 : R => (Rmult (t31 b2 b1) t0))) (Rmult t18 (Rplus (t30 b1) (indicator (@eq R b1 t2)))))).
Definition t40 := (fun b0 : R => (Rmult (Rinv t20) (Rmult (Rinv t2) (sum t2 (fun b1 : R => (Rmult (t39 b1) (Rplus (Rmult (t30 b1) (indicator (@eq R b0 t0))) (Rmult (indicator (@eq R b1 t2)) (indicator (@eq R b0 t0)))))))))).
Definition t41 (x6 : (R -> R)) := (sum t2 (fun b0 : R => (Rmult (t33 b0) (Rmult (Rmult t18 t2) (x6 b0))))).
Definition t42 (x6 : (R -> R)) := (Rplus t10 (Rmult t18 (t41 x6))).
Definition t43 (x0 : (R -> R -> R -> R)) (x6 : (R -> R)) := (@eq R (x0 t2 t0 t0) (t42 x6)).
Definition t44 (x0 : (R -> R -> R -> R)) (x4 : (R -> R -> R)) := (fun b0 : R => (Rmult (sum t2 (fun b1 : R => (Rmult (x4 t0 b1) (x4 b0 b1)))) (Rplus (Rmult t2 (x0 t0 b0 t0)) (t36 x4 b0)))).
Definition t45 (x0 : (R -> R -> R -> R)) (x4 : (R -> R -> R)) := (Rmult (sum t19 (t44 x0 x4)) t37).
Definition t46 (x0 : (R -> R -> R -> R)) (x4 : (R -> R -> R)) := (fun b0 : R => (fun b1 : R => (Rplus (x0 t0 b0 b1) (Rmult (sum t19 (fun b2 : R => (Rmult (t34 x4 b2 b0) (Rplus (Rmult t2 (x0 t0 b2 b1)) (t36 x4 b2))))) t37)))).
Definition t47 := (by_ring (Equal t8 (Add t3 t8)) ltac:(vm_cast_no_check checked)).
Definition t48 (x4 : (R -> R -> R)) := (sum t2 (fun b0 : R => (Rmult (x4 t0 b0) (x4 t0 b0)))).
Definition t49 (x4 : (R -> R -> R)) := (sum t2 (fun b0 : R => (Rmult t35 (x4 t0 b0)))).
Definition t50 (x0 : (R -> R -> R -> R)) (x4 : (R -> R -> R)) := (Rplus (Rmult t2 (x0 t0 t0 t0)) (t49 x4)).
Definition t51 := (fun b0 : R => (Rplus t0 b0)).
Definition t52 (x4 : (R -> R -> R)) := (Rmult (x4 t0 t0) (x4 t0 t0)).
Definition t53 := (by_ring (Equal (Add t3 t8) t8) ltac:(vm_cast_no_check checked)).
Definition t54 := (by_ring (Equal (Mul t4 t3) t3) ltac:(vm_cast_no_check checked)).
Definition t55 := (by_ring (Equal (Mul t8 t3) t3) ltac:(vm_cast_no_check checked)).
Definition t56 := (by_ring (Equal (Add t3 t3) t3) ltac:(vm_cast_no_check checked)).
Definition t57 := (fun b0 : R => (Rmult t18 b0)).
Definition t58 (x6 : (R -> R)) := (Rmult (Rmult t18 t2) (x6 t0)).
Definition t59 := (by_ring (Equal (Mul t4 t8) t4) ltac:(vm_cast_no_check checked)).
Definition t60 := (fun b0 : R => (Rmult (t39 b0) (Rplus (Rmult (t30 b0) t1) (Rmult (indicator (@eq R b0 t2)) t1)))).
Definition t61 := (Rmult (Rinv t2) (sum t2 t60)).
Definition t62 := (Rdiv (IZR 1) (IZR 2)).
Definition t63 := (IZR (-2)).
Definition t64 := (sum t2 (fun b0 : R => (Rmult (t33 b0) t0))).
Definition t65 := (Rplus t64 (Rmult t18 t10)).
Definition t66 := (Rmult (Rmult t20 t65) t27).
Definition t67 := (by_ring (Equal (Add t3 t4) t4) ltac:(vm_cast_no_check checked)).
Definition t68 := (Num (Qmake (-2) 1)).
Definition t69 := (by_ring (Equal (Mul t21 t4) t68) ltac:(vm_cast_no_check checked)).
Definition t70 := (by_ring (Equal (Mul t68 t8) t68) ltac:(vm_cast_no_check checked)).
Definition t71 := (by_ring (Equal (Add t3 t68) t68) ltac:(vm_cast_no_check checked)).
Definition t72 := (by_ring (Equal (Mul t8 t68) t68) ltac:(vm_cast_no_check checked)).
Definition t73 := (by_ring (Equal (Mul (Num (Qmake 1 2)) t68) t4) ltac:(vm_cast_no_check checked)).
Definition t74 := (by_ring (Equal (Mul t4 t4) t8) ltac:(vm_cast_no_check checked)).
Definition t75 := (by_ring (Equal (Add t8 t4) t3) ltac:(vm_cast_no_check checked)).
Definition s8 (x0 : (R -> R -> R -> R)) (x1 : (R -> R -> R)) (x4 : (R -> R -> R)) (x6 : (R -> R)) (h2 : (@eq (R -> R -> R) (x0 t0) x1)) (h3 : (@eq (R -> R -> R) x1 t14)) (h5 : (@eq (R -> R -> R) x4 t32)) (h7 : (t38 x0 x4)) (h8 : (@eq (R -> R) x6 t40)) : (@eq Prop (t43 x0 x6) (@eq R t20 t0)) := (chain Prop (t43 x0 x6) (@eq R t20 (t42 x6)) (@eq R t20 t0) (inside R Prop (fun b0 : R => (@eq R b0 (t42 x6))) (x0 t2 t0 t0) t20 (chain R (x0 t2 t0 t0) (Rplus (x0 t0 t0 t0) (t45 x0 x4)) t20 (inside (R -> R) R t15 (x0 t2 t0) (fun b0 : R => (Rplus (x0 t0 t0 b0) (Rmult (sum t19 (fun b1 : R => (Rmult (sum t2 (fun b2 : R => (Rmult (x4 t0 b2) (x4 b1 b2)))) (Rplus (Rmult t2 (x0 t0 b1 b0)) (t36 x4 b1))))) t37))) (inside (R -> R -> R) (R -> R) t16 (x0 t2) (t46 x0 x4) (chain (R -> R -> R) (x0 t2) (x0 (Rplus t0 t2)) (t46 x0 x4) (inside R (R -> R -> R) x0 t2 (Rplus t0 t2) (t47 no_reals)) (h7 t0 (from_true (natural t0) (natural_number (Qmake 0 1))))))) (chain R (Rplus (x0 t0 t0 t0) (t45 x0 x4)) t17 t20 (chain R (Rplus (x0 t0 t0 t0) (t45 x0 x4)) (Rplus t2 (t45 x0 x4)) t17 (inside R R (fun b0 : R => (Rplus b0 (t45 x0 x4))) (x0 t0 t0 t0) t2 (s3 x0 x1 h2 h3)) (inside R R t12 (t45 x0 x4) t2 (chain R (t45 x0 x4) t24 t2 (chain R (t45 x0 x4) (Rmult t2 t37) t24 (inside R R (fun b0 : R => (Rmult b0 t37)) (sum t19 (t44 x0 x4)) t2 (chain R (sum t19 (t44 x0 x4)) (sum t2 (t44 x0 x4)) t2 (inside R R (fun b0 : R => (sum b0 (t44 x0 x4))) t19 t2 s4) (chain R (sum t2 (t44 x0 x4)) (Rplus t0 (Rmult (t48 x4) (t50 x0 x4))) t2 (sum_number t7 (t44 x0 x4)) (chain R (Rplus t0 (Rmult (t48 x4) (t50 x0 x4))) (Rplus t0 t2) t2 (inside R R t51 (Rmult (t48 x4) (t50 x0 x4)) t2 (chain R (Rmult (t48 x4) (t50 x0 x4)) t24 t2 (chain R (Rmult (t48 x4) (t50 x0 x4)) (Rmult t2 (t50 x0 x4)) t24 (inside R R (fun b0 : R => (Rmult b0 (t50 x0 x4))) (t48 x4) t2 (chain R (t48 x4) (Rplus t0 (t52 x4)) t2 (sum_number t7 (fun b0 : R => (Rmult (x4 t0 b0) (x4 t0 b0)))) (chain R (Rplus t0 (t52 x4)) (Rplus t0 t2) t2 (inside R R t51 (t52 x4) t2 (chain R (t52 x4) t24 t2 (chain R (t52 x4) (Rmult t2 (x4 t0 t0)) t24 (inside R R (fun b0 : R => (Rmult b0 (x4 t0 t0))) (x4 t0 t0) t2 (s7 x4 h5)) (inside R R t28 (x4 t0 t0) t2 (s7 x4 h5))) s5)) (t53 no_reals)))) (inside R R t28 (t50 x0 x4) t2 (chain R (t50 x0 x4) t11 t2 (chain R (t50 x0 x4) (Rplus t2 (t49 x4)) t11 (inside R R (fun b0 : R => (Rplus b0 (t49 x4))) (Rmult t2 (x0 t0 t0 t0)) t2 (chain R (Rmult t2 (x0 t0 t0 t0)) t24 t2 (inside R R t28 (x0 t0 t0 t0) t2 (s3 x0 x1 h2 h3)) s5)) (inside R R t12 (t49 x4) t0 (chain R (t49 x4) (Rplus t0 (Rmult t35 (x4 t0 t0))) t0 (sum_number t7 (fun b0 : R => (Rmult t35 (x4 t0 b0)))) (chain R (Rplus t0 (Rmult t35 (x4 t0 t0))) (Rplus t0 t0) t0 (inside R R t51 (Rmult t35 (x4 t0 t0)) t0 (chain R (Rmult t35 (x4 t0 t0)) (Rmult t0 t2) t0 (chain R (Rmult t35 (x4 t0 t0)) (Rmult t0 (x4 t0 t0)) (Rmult t0 t2) (inside R R (fun b0 : R => (Rmult b0 (x4 t0 t0))) t35 t0 (chain R t35 (Rmult t2 t0) t0 (inside R R t28 (Rmult t18 t0) t0 (t54 no_reals)) (t55 no_reals))) (inside R R (fun b0 : R => (Rmult t0 b0)) (x4 t0 t0) t2 (s7 x4 h5))) (t29 no_reals))) (t56 no_reals))))) (t13 no_reals)))) s5)) (t53 no_reals))))) (inside R R t28 t37 t2 (chain R t37 (Rinv t2) t2 (inside R R (fun b0 : R => (Rinv b0)) t19 t2 s4) (inv_number t7)))) s5))) (t22 no_reals)))) (inside R Prop (fun b0 : R => (@eq R t20 b0)) (t42 x6) t0 (chain R (t42 x6) (Rplus t2 t18) t0 (chain R (t42 x6) (Rplus t2 (Rmult t18 (t41 x6))) (Rplus t2 t18) (inside R R (fun b0 : R => (Rplus b0 (Rmult t18 (t41 x6)))) t10 t2 s2) (inside R R t12 (Rmult t18 (t41 x6)) t18 (chain R (Rmult t18 (t41 x6)) (Rmult t18 t2) t18 (inside R R t57 (t41 x6) t2 (chain R (t41 x6) (Rplus t0 (Rmult t27 (t58 x6))) t2 (sum_number t7 (fun b0 : R => (Rmult (t33 b0) (Rmult (Rmult t18 t2) (x6 b0))))) (chain R (Rplus t0 (Rmult t27 (t58 x6))) (Rplus t0 t2) t2 (inside R R t51 (Rmult t27 (t58 x6)) t2 (chain R (Rmult t27 (t58 x6)) t24 t2 (chain R (Rmult t27 (t58 x6)) (Rmult t2 (t58 x6)) t24 (inside R R (fun b0 : R => (Rmult b0 (t58 x6))) t27 t2 s6) (inside R R t28 (t58 x6) t2 (chain R (t58 x6) (Rmult t18 t18) t2 (chain R (t58 x6) (Rmult t18 (x6 t0)) (Rmult t18 t18) (inside R R (fun b0 : R => (Rmult b0 (x6 t0))) (Rmult t18 t2) t18 (t59 no_reals)) (inside R R t57 (x6 t0) t18 (chain R (x6 t0) (Rmult (Rinv t20) t61) t18 (inside (R -> R) R t15 x6 t40 h8) (chain R (Rmult (Rinv t20) t61) (Rmult t62 t63) t18 (chain R (Rmult (Rinv t20) t61) (Rmult t62 t61) (Rmult t62 t63) (inside R R (fun b0 : R => (Rmult b0 t61)) (Rinv t20) t62 (inv_number (Qmake 2 1))) (inside R R (fun b0 : R => (Rmult t62 b0)) t61 t63 (chain R t61 (Rmult t2 t63) t63 (chain R t61 (Rmult t2 (sum t2 t60)) (Rmult t2 t63) (inside R R (fun b0 : R => (Rmult b0 (sum t2 t60))) (Rinv t2) t2 (inv_number t7)) (inside R R t28 (sum t2 t60) t63 (chain R (sum t2 t60) (Rplus t0 t66) t63 (sum_number t7 t60) (chain R (Rplus t0 t66) (Rplus t0 t63) t63 (inside R R t51 t66 t63 (chain R t66 (Rmult t63 t2) t63 (chain R t66 (Rmult t63 t27) (Rmult t63 t2) (inside R R (fun b0 : R => (Rmult b0 t27)) (Rmult t20 t65) t63 (chain R (Rmult t20 t65) (Rmult t20 t18) t63 (inside R R (fun b0 : R => (Rmult t20 b0)) t65 t18 (chain R t65 (Rplus t0 t18) t18 (chain R t65 (Rplus t0 (Rmult t18 t10)) (Rplus t0 t18) (inside R R (fun b0 : R => (Rplus b0 (Rmult t18 t10))) t64 t0 (chain R t64 (Rplus t0 (Rmult t27 t0)) t0 (sum_number t7 (fun b0 : R => (Rmult (t33 b0) t0))) (chain R (Rplus t0 (Rmult t27 t0)) (Rplus t0 t0) t0 (inside R R t51 (Rmult t27 t0) t0 (chain R (Rmult t27 t0) (Rmult t2 t0) t0 (inside R R (fun b0 : R => (Rmult b0 t0)) t27 t2 s6) (t55 no_reals))) (t56 no_reals)))) (inside R R t51 (Rmult t18 t10) t18 (chain R (Rmult t18 t10) (Rmult t18 t2) t18 (inside R R t57 t10 t2 s2) (t59 no_reals)))) (t67 no_reals))) (t69 no_reals))) (inside R R (fun b0 : R => (Rmult t63 b0)) t27 t2 s6)) (t70 no_reals))) (t71 no_reals))))) (t72 no_reals)))) (t73 no_reals))))) (t74 no_reals)))) s5)) (t53 no_reals)))) (t59 no_reals)))) (t75 no_reals)))).
Definition t76 (b9 : (R -> R -> R -> R)) (b8 : (R -> R -> R)) (b7 : (R -> R -> R)) (b6 : (R -> R)) (b5 : (R -> R)) (b4 : (R -> R -> R)) (b3 : (R -> R)) (b2 : R) (b1 : R) (b0 : R) := ((@eq (R -> R) b6 (fun b10 : R => (Rmult (Rinv t20) (Rmult (Rinv b0) (sum b0 (fun b11 : R => (Rmult (Rmult t20 (Rplus (sum b1 (fun b12 : R => (Rmult (b4 b11 b12) (b3 b12)))) (Rmult t18 (b5 b11)))) (b4 b11 b10)))))))) -> ((@eq (R -> R -> R) b7 b4) -> ((@eq (R -> R -> R) b8 (fun b10 : R => (fun b11 : R => (b5 b10)))) -> ((@eq (R -> R -> R) (b9 t0) b8) -> ((forall b10 : R, ((natural b10) -> (@eq (R -> R -> R) (b9 (Rplus b10 t2)) (fun b11 : R => (fun b12 : R => (Rplus (b9 b10 b11 b12) (Rmult (sum (Rplus (Rplus b0 t2) t18) (fun b13 : R => (Rmult (sum b1 (fun b14 : R => (Rmult (b7 b11 b14) (b7 b13 b14)))) (Rplus (Rmult b2 (b9 b10 b13 b12)) (sum b1 (fun b14 : R => (Rmult (Rmult b2 (Rmult t18 (b3 b14))) (b7 b13 b14)))))))) (Rinv (Rplus (Rplus b0 t2) t18))))))))) -> ((natural b0) -> ((Rle t2 b0) -> ((natural b1) -> ((Rle t2 b1) -> (and (forall b10 : (R -> R), (has_derivative (fun b11 : R => (Rmult (Rmult (sum b0 (fun b12 : R => (power (Rplus (sum b1 (fun b13 : R => (Rmult (b4 b12 b13) (Rplus (b3 b13) (Rmult b11 (b10 b13)))))) (Rmult t18 (b5 b12))) t20))) (Rinv b0)) (Rinv t20))) t0 (sum b1 (fun b11 : R => (Rmult (b6 b11) (b10 b11)))))) (forall b10 : R, ((and (natural b10) (Rlt b10 (Rplus b0 t2))) -> (@eq R (b9 t2 b10 t0) (Rplus (b5 b10) (Rmult t18 (sum b1 (fun b11 : R => (Rmult (b4 b10 b11) (Rmult (Rmult t18 b2) (b6 b11)))))))))))))))))))).
Definition t77 (x6 : (R -> R)) := (forall b0 : (R -> R), (has_derivative (fun b1 : R => (Rmult (Rmult (sum t2 (fun b2 : R => (power (Rplus (sum t2 (fun b3 : R => (Rmult (t31 b3 b2) (Rplus t0 (Rmult b1 (b0 b3)))))) (Rmult t18 (Rplus (t30 b2) (indicator (@eq R b2 t2))))) t20))) (Rinv t2)) (Rinv t20))) t0 (sum t2 (fun b1 : R => (Rmult (x6 b1) (b0 b1)))))).
Definition t78 (x0 : (R -> R -> R -> R)) (x6 : (R -> R)) := (forall b0 : R, ((and (natural b0) (Rlt b0 t17)) -> (@eq R (x0 t2 b0 t0) (Rplus (Rplus (t30 b0) (indicator (@eq R b0 t2))) (Rmult t18 (sum t2 (fun b1 : R => (Rmult (t31 b1 b0) (Rmult (Rmult t18 t2) (x6 b1)))))))))).
Definition t79 := (And (Atom 1) (Atom 2)).
Definition t80 := (by_logic 3 (Imp (Not t79) (Not t79)) ltac:(vm_cast_no_check checked)).
Definition t81 := (by_logic 3 (Imp (Not (Atom 1)) (Not (And (Atom 2) (Atom 1)))) ltac:(vm_cast_no_check checked)).
Definition t82 (x0 : (R -> R -> R -> R)) (x6 : (R -> R)) := (fun b0 : R => ((and (natural b0) (Rlt b0 t17)) -> (@eq R (x0 t2 b0 t0) (Rplus (Rplus (t30 b0) (indicator (@eq R b0 t2))) (Rmult t18 (sum t2 (fun b1 : R => (Rmult (t31 b1 b0) (Rmult (Rmult t18 t2) (x6 b1)))))))))).
Definition t83 := (and (natural t0) (Rlt t0 t17)).
Definition t84 := (by_logic 4 (Imp t79 (Imp (Not (Atom 3)) (Not (Imp t79 (Atom 3))))) ltac:(vm_cast_no_check checked)).
Definition t85 := (by_logic 3 (Imp (Atom 1) (Imp (Atom 2) t79)) ltac:(vm_cast_no_check checked)).
Definition t86 := (by_ring (Equal (Add t3 (Mul t4 t21)) t68) ltac:(vm_cast_no_check checked)).
Definition t87 := (by_ring (Equal (Add t8 (Mul t4 t8)) t3) ltac:(vm_cast_no_check checked)).
Definition t88 := (fun b0 : ((R -> R -> R) * R)%type => (fst b0)).
Definition s9 : (not (forall b0 : R, (forall b1 : R, (forall b2 : R, (forall b3 : (R -> R), (forall b4 : (R -> R -> R), (forall b5 : (R -> R), (forall b6 : (R -> R), (forall b7 : (R -> R -> R), (forall b8 : (R -> R -> R), (forall b9 : (R -> R -> R -> R), (t76 b9 b8 b7 b6 b5 b4 b3 b2 b1 b0)))))))))))) := (fun h9 : (forall b0 : R, (forall b1 : R, (forall b2 : R, (forall b3 : (R -> R), (forall b4 : (R -> R -> R), (forall b5 : (R -> R), (forall b6 : (R -> R), (forall b7 : (R -> R -> R), (forall b8 : (R -> R -> R), (forall b9 : (R -> R -> R -> R), (t76 b9 b8 b7 b6 b5 b4 b3 b2 b1 b0))))))))))) => ((fun x6 : (R -> R) => (fun h8 : (@eq (R -> R) x6 t40) => ((fun x4 : (R -> R -> R) => (fun h5 : (@eq (R -> R -> R) x4 t32) => ((fun x1 : (R -> R -> R) => (fun h3 : (@eq (R -> R -> R) x1 t14) => (ex_ind (fun x10 : (R -> ((R -> R -> R) * R)%type) => (fun h11 : (and (@eq ((R -> R -> R) * R)%type (x10 t0) (pair x1 t0)) (forall b0 : R, ((natural b0) -> (@eq ((R -> R -> R) * R)%type (x10 (Rplus b0 t2)) (pair (fun b1 : R => (fun b2 : R => (Rplus ((fst (x10 b0)) b1 b2) (Rmult (sum t19 (fun b3 : R => (Rmult (t34 x4 b3 b1) (Rplus (Rmult t2 ((fst (x10 b0)) b3 b2)) (t36 x4 b3))))) t37)))) t0))))) => ((fun x0 : (R -> R -> R -> R) => (fun h2 : (@eq (R -> R -> R) (x0 t0) x1) => (fun h7 : (t38 x0 x4) => ((from_true (not (and (t77 x6) (t78 x0 x6))) (is_true (not (and (t77 x6) (t78 x0 x6))) (t80 ((t77 x6) :p (t78 x0 x6) :p no_propositions) (from_false (and (t77 x6) (t78 x0 x6)) (is_false (and (t77 x6) (t78 x0 x6)) (t81 ((t78 x0 x6) :p (t77 x6) :p no_propositions) (from_false (t78 x0 x6) (counterexample R (t82 x0 x6) t0 (is_false (t83 -> (t43 x0 x6)) (t84 ((natural t0) :p (Rlt t0 t17) :p (t43 x0 x6) :p no_propositions) (from_true t83 (is_true t83 (t85 ((natural t0) :p (Rlt t0 t17) :p no_propositions) (from_true (natural t0) (natural_number (Qmake 0 1))) (from_true (Rlt t0 t17) (chain Prop (Rlt t0 t17) (Rlt t0 t20) True (inside R Prop (fun b0 : R => (Rlt t0 b0)) t17 t20 (t22 no_reals)) (chain Prop (Rlt t0 t20) (not (Rle t20 t0)) True (lt_as_le t0 t20) (chain Prop (not (Rle t20 t0)) (not False) True (inside Prop Prop (fun b0 : Prop => (not b0)) (Rle t20 t0) False (le_constant t20 t0 (Qmake (-2) 1) (t86 no_reals))) not_of_false))))))) (from_false (t43 x0 x6) (chain Prop (t43 x0 x6) (@eq R t20 t0) False (s8 x0 x1 x4 x6 h2 h3 h5 h7 h8) (eq_constant t20 t0 (Qmake (-2) 1) (t86 no_reals)))))))))))))) (h9 t2 t2 t2 (fun b0 : R => t0) t32 (fun b0 : R => (Rplus (t30 b0) (indicator (@eq R b0 t2)))) x6 x4 x1 x0 h8 h5 h3 h2 h7 (from_true (natural t2) (natural_number t7)) (from_true (Rle t2 t2) (le_constant t2 t2 (Qmake 0 1) (t87 no_reals))) (from_true (natural t2) (natural_number t7)) (from_true (Rle t2 t2) (le_constant t2 t2 (Qmake 0 1) (t87 no_reals)))))))) (fun b0 : R => (fst (x10 b0))) (inside ((R -> R -> R) * R)%type (R -> R -> R) t88 (x10 t0) (pair x1 t0) (proj1 h11)) (fun x12 : R => (fun h13 : (natural x12) => (inside ((R -> R -> R) * R)%type (R -> R -> R) t88 (x10 (Rplus x12 t2)) (pair (fun b0 : R => (fun b1 : R => (Rplus ((fst (x10 x12)) b0 b1) (Rmult (sum t19 (fun b2 : R => (Rmult (t34 x4 b2 b0) (Rplus (Rmult t2 ((fst (x10 x12)) b2 b1)) (t36 x4 b2))))) t37)))) t0) (proj2 h11 x12 h13))))))) (Kernel.recursion (pair x1 t0) (fun b0 : R => (fun b0 : ((R -> R -> R) * R)%type => (pair (fun b1 : R => (fun b2 : R => (Rplus ((fst b0) b1 b2) (Rmult (sum t19 (fun b3 : R => (Rmult (t34 x4 b3 b1) (Rplus (Rmult t2 ((fst b0) b3 b2)) (t36 x4 b3))))) t37)))) t0))))))) t14 (same (R -> R -> R) t14)))) t32 (same (R -> R -> R) t32)))) t40 (same (R -> R) t40))).
End Steps.
Definition holds := s9.
End Proof_of_not_wrong_sign.

Theorem theorem : ~ statement.
Proof.
  unfold statement. as_in_kernel. exact Proof_of_not_wrong_sign.holds.
Qed.

Print Assumptions theorem.
