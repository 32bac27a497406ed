(* One layer of linear attention is one step of gradient descent
   
   Certificate attention-is-a-gradient-step, proved; statement_sha256 2f8ef57f3aee2084d0668060e6cbe0e2248744bdb175af54102e14347fc77b99.
   
   For all N ∈ ℕ, d ∈ ℕ, η ∈ ℝ, w ∈ ℝ^d
   and all data x ∈ ℝ^((N + 1)×d), y ∈ ℝ^(N + 1)
   let
     gradient[a] := (Σ_{i<N} 2·(⟨x[i], w⟩_d − y[i])·x[i, a])/2/N
     H := the transformer d81ea213eeb8 on N + 1 tokens, with slots x (d), y (1)
       H0.x[i, a] := x[i, a]
       H0.y[i, a] := y[i]
       H1, indexed by layer, token and coordinate: 1 layer; unchanged slots: x
         each head adds to token i the mean of score·value over all tokens j but the last
         head: score ⟨h.x[i], h.x[j]⟩_d, value h.y[i, 0] += ⟨η·w, h.x[j]⟩_d − η·h.y[j, 0]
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
  (forall i : ℝ, natural i -> H1_y (i + 1) = (fun j k => H1_y i j k + sum (N + 1 + -1) (fun l => sum d (fun m => H0_x j m * H0_x l m) * (sum d (fun m => eta * w m * H0_x l m) + eta * (-1) * H1_y i l k)) / (N + 1 + -1))) ->
  (* hypotheses *)
  natural N ->
  1 <= N ->
  natural d ->
  1 <= d ->
  (* conclusion *)
  (forall f : ℝ -> ℝ, has_derivative (fun i => sum N (fun j => (sum d (fun k => x j k * (w k + i * f k)) - y j) ^^ 2) / N / 2) 0 (sum d (fun i => gradient i * f i))) /\
  (forall i : ℝ, natural i /\ i < N + 1 -> H1_y 1 i 0 = y i - sum d (fun j => x i j * (- eta * gradient j))).

Module Proof_of_attention_is_a_gradient_step.
Section Steps.
Variable x0 : (R -> R -> R).
Variable x1 : R.
Variable x2 : R.
Variable x3 : (R -> R -> R).
Variable x4 : (R -> R).
Variable x5 : (R -> R).
Variable x6 : (R -> R).
Variable x7 : R.
Variable x8 : (R -> R -> R -> R).
Variable x9 : (R -> R -> R).
Definition t0 := (IZR 2).
Definition t1 := (Rinv t0).
Definition t2 := (Rinv x2).
Definition t3 (b1 : R) := (fun b2 : R => (Rmult (x0 b1 b2) (x4 b2))).
Definition t4 (b1 : R) := (sum x7 (t3 b1)).
Definition t5 := (IZR (-1)).
Definition t6 (b0 : R) := (fun b1 : R => (Rmult (Rmult t0 (Rplus (t4 b1) (Rmult t5 (x6 b1)))) (x0 b1 b0))).
Definition t7 := (fun b0 : R => (Rmult t1 (Rmult t2 (sum x2 (t6 b0))))).
Definition t8 := (@eq (R -> R) x5 t7).
Definition t9 (b0 : R) := (fun b1 : R => (Rmult (x6 b1) (x0 b1 b0))).
Definition t10 (b0 : R) := (sum x2 (t9 b0)).
Definition t11 (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (x0 b2 b1) (x0 b2 b0)) (x4 b1))).
Definition t12 (b0 : R) := (fun b1 : R => (sum x2 (t11 b1 b0))).
Definition t13 (b0 : R) := (sum x7 (t12 b0)).
Definition t14 := (fun b0 : R => (Rplus (Rmult t5 (Rmult t2 (t10 b0))) (Rmult t2 (t13 b0)))).
Definition t15 := (@eq (R -> R) x5 t14).
Definition t16 := (Atom 1).
Definition t17 := (Atom 2).
Definition t18 := (Imp t16 t17).
Definition t19 := (by_logic 3 (Imp t16 (Imp (And (Imp t17 t16) t18) t17)) ltac:(vm_cast_no_check checked)).
Definition t20 := (Num (Qmake (-2) 1)).
Definition t21 := (Var 2).
Definition t22 := (Num (Qmake 2 1)).
Definition t23 := (Var 3).
Definition t24 := (Num (Qmake (-1) 1)).
Definition t25 := (Var 1).
Definition t26 := (Mul t25 t21).
Definition t27 := (Mul t25 t23).
Definition t28 := (Var 4).
Definition t29 := (Var 5).
Definition t30 := (by_ring (Given 4 (Num (Qmake 1 2)) (Given 5 (Add (Mul t20 t21) (Mul t22 t23)) (Equal (Add (Mul t24 t26) t27) (Mul t28 (Mul t25 t29))))) ltac:(vm_cast_no_check checked)).
Definition t31 := (IZR 0).
Definition t32 (b0 : R) := (fun b1 : R => (Rmult (t4 b1) (x0 b1 b0))).
Definition t33 := (Add t25 (Mul t24 t21)).
Definition t34 := (Qmake 0 1).
Definition t35 := (Num t34).
Definition t36 := (Mul t21 t23).
Definition t37 := (by_ring (Equal (Mul (Mul t22 t33) t23) (Add (Add t35 (Mul t22 t27)) (Mul t20 t36))) ltac:(vm_cast_no_check checked)).
Definition t38 := (by_ring (Given 1 t23 (Equal (Add (Add t35 (Mul t22 t25)) (Mul t20 t21)) (Add (Mul t20 t21) (Mul t22 t23)))) ltac:(vm_cast_no_check checked)).
Definition t39 (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (x0 b2 b1) (x4 b1)) (x0 b2 b0))).
Definition t40 (b0 : R) := (fun b1 : R => (sum x2 (t39 b1 b0))).
Definition t41 (b0 : R) := (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (x0 b1 b2) (x4 b2)) (x0 b1 b0))))).
Definition t42 := (fun b0 : (R -> R) => (sum x2 b0)).
Definition t43 (x11 : R) := (fun b0 : R => (Rmult (x0 x11 b0) (x4 b0))).
Definition t44 := (by_ring (Equal t26 (Mul t21 t25)) ltac:(vm_cast_no_check checked)).
Definition t45 := (by_ring (Equal (Mul t25 t36) (Mul t36 t25)) ltac:(vm_cast_no_check checked)).
Definition t46 := (fun b0 : (R -> R) => (sum x7 b0)).
Definition t47 := (Mul t26 t23).
Definition t48 := (by_ring (Equal t47 (Mul t27 t21)) ltac:(vm_cast_no_check checked)).
Definition s0 (h10 : t8) : t15 := (t19 (t8 :p t15 :p no_propositions) h10 (equivalent t15 t8 (inside (R -> R) Prop (fun b0 : (R -> R) => (@eq (R -> R) x5 b0)) t14 t7 (pointwise R R t14 t7 (fun b0 : R => (t30 (t2 :r (t10 b0) :r (t13 b0) :r t1 :r (sum x2 (t6 b0)) :r no_reals) (inv_number (Qmake 2 1)) (chain R (sum x2 (t6 b0)) (Rplus (Rplus t31 (Rmult t0 (sum x2 (t32 b0)))) (Rmult (IZR (-2)) (t10 b0))) (Rplus (Rmult (IZR (-2)) (t10 b0)) (Rmult t0 (t13 b0))) (sum_linear x2 (t6 b0) (Plus R (Plus R (Nothing R) t0 (t32 b0) ) (IZR (-2)) (t9 b0) ) (fun b1 : R => (t37 ((t4 b1) :r (x6 b1) :r (x0 b1 b0) :r no_reals)))) (t38 ((sum x2 (t32 b0)) :r (t10 b0) :r (t13 b0) :r no_reals) (chain R (sum x2 (t32 b0)) (sum x7 (t40 b0)) (t13 b0) (chain R (sum x2 (t32 b0)) (sum x2 (t41 b0)) (sum x7 (t40 b0)) (inside (R -> R) R t42 (t32 b0) (t41 b0) (pointwise R R (t32 b0) (t41 b0) (fun x11 : R => (into_sum (Rmult (sum x7 (t43 x11)) (x0 x11 b0)) (x0 x11 b0) x7 (t43 x11) (fun b1 : R => (Rmult (Rmult (x0 x11 b1) (x4 b1)) (x0 x11 b0))) (t44 ((sum x7 (t43 x11)) :r (x0 x11 b0) :r no_reals)) (fun x12 : R => (t45 ((x0 x11 b0) :r (x0 x11 x12) :r (x4 x12) :r no_reals))))))) (sum_swap x2 x7 (fun b1 : R => (fun b2 : R => (Rmult (Rmult (x0 b1 b2) (x4 b2)) (x0 b1 b0)))))) (inside (R -> R) R t46 (t40 b0) (t12 b0) (pointwise R R (t40 b0) (t12 b0) (fun b1 : R => (inside (R -> R) R t42 (t39 b1 b0) (t11 b1 b0) (pointwise R R (t39 b1 b0) (t11 b1 b0) (fun b2 : R => (t48 ((x0 b2 b1) :r (x4 b1) :r (x0 b2 b0) :r no_reals))))))))))))))))).
Definition t49 (b0 : R) := (fun b1 : R => (sum x2 (fun b2 : R => (Rmult (Rmult (x0 b2 b0) (x0 b2 b1)) (x4 b1))))).
Definition t50 (b1 : R) (b0 : R) := (Rmult (x4 b1) (sum x2 (fun b2 : R => (Rmult (x0 b2 b1) (x0 b2 b0))))).
Definition t51 (b0 : R) := (fun b1 : R => (t50 b1 b0)).
Definition t52 := (by_ring (Equal t47 (Add t35 (Mul t23 (Mul t21 t25)))) ltac:(vm_cast_no_check checked)).
Definition t53 := (by_ring (Equal (Add t35 t26) t26) ltac:(vm_cast_no_check checked)).
Definition t54 (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (x4 b1) (x0 b2 b1)) (x0 b2 b0))).
Definition t55 (b0 : R) := (fun b1 : R => (sum x2 (t54 b1 b0))).
Definition t56 := (by_ring (Equal (Mul t25 t36) t47) ltac:(vm_cast_no_check checked)).
Definition t57 := (by_ring (Equal t47 (Mul t36 t25)) ltac:(vm_cast_no_check checked)).
Definition s1 (b0 : R) : (@eq R (sum x7 (t49 b0)) (t13 b0)) := (chain R (sum x7 (t49 b0)) (sum x7 (t51 b0)) (t13 b0) (inside (R -> R) R t46 (t49 b0) (t51 b0) (pointwise R R (t49 b0) (t51 b0) (fun b1 : R => (chain R (sum x2 (fun b2 : R => (Rmult (Rmult (x0 b2 b0) (x0 b2 b1)) (x4 b1)))) (Rplus t31 (t50 b1 b0)) (t50 b1 b0) (sum_linear x2 (fun b2 : R => (Rmult (Rmult (x0 b2 b0) (x0 b2 b1)) (x4 b1))) (Plus R (Nothing R) (x4 b1) (fun b2 : R => (Rmult (x0 b2 b1) (x0 b2 b0))) ) (fun b2 : R => (t52 ((x0 b2 b0) :r (x0 b2 b1) :r (x4 b1) :r no_reals)))) (t53 ((x4 b1) :r (sum x2 (fun b2 : R => (Rmult (x0 b2 b1) (x0 b2 b0)))) :r no_reals)))))) (chain R (sum x7 (t51 b0)) (sum x7 (t55 b0)) (t13 b0) (inside (R -> R) R t46 (t51 b0) (t55 b0) (pointwise R R (t51 b0) (t55 b0) (fun x11 : R => (into_sum (Rmult (x4 x11) (sum x2 (fun b1 : R => (Rmult (x0 b1 x11) (x0 b1 b0))))) (x4 x11) x2 (fun b1 : R => (Rmult (x0 b1 x11) (x0 b1 b0))) (fun b1 : R => (Rmult (Rmult (x4 x11) (x0 b1 x11)) (x0 b1 b0))) (same R (Rmult (x4 x11) (sum x2 (fun b1 : R => (Rmult (x0 b1 x11) (x0 b1 b0)))))) (fun x12 : R => (t56 ((x4 x11) :r (x0 x12 x11) :r (x0 x12 b0) :r no_reals))))))) (inside (R -> R) R t46 (t55 b0) (t12 b0) (pointwise R R (t55 b0) (t12 b0) (fun b1 : R => (inside (R -> R) R t42 (t54 b1 b0) (t11 b1 b0) (pointwise R R (t54 b1 b0) (t11 b1 b0) (fun b2 : R => (t57 ((x4 b1) :r (x0 b2 b1) :r (x0 b2 b0) :r no_reals)))))))))).
Definition t58 (x13 : (R -> R)) := (sum x7 (fun b0 : R => (Rmult (x5 b0) (x13 b0)))).
Definition t59 (x13 : (R -> R)) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x0 b1 b0) (x0 b1 b2)) (x13 b0)) (x4 b2))).
Definition t60 (x13 : (R -> R)) (b0 : R) := (fun b1 : R => (sum x7 (t59 x13 b1 b0))).
Definition t61 (x13 : (R -> R)) := (fun b0 : R => (sum x2 (t60 x13 b0))).
Definition t62 (x13 : (R -> R)) := (sum x7 (t61 x13)).
Definition t63 (x13 : (R -> R)) (b0 : R) := (fun b1 : R => (Rmult (Rmult (x13 b0) (x6 b1)) (x0 b1 b0))).
Definition t64 (x13 : (R -> R)) := (fun b0 : R => (sum x2 (t63 x13 b0))).
Definition t65 (x13 : (R -> R)) := (sum x7 (t64 x13)).
Definition t66 (x13 : (R -> R)) := (Rplus (Rmult t2 (t62 x13)) (Rmult t5 (Rmult t2 (t65 x13)))).
Definition t67 := (Atom 3).
Definition t68 := (by_logic 4 (Imp t18 (Imp t16 (Imp (And (Imp t67 t17) (Imp t17 t67)) t67))) ltac:(vm_cast_no_check checked)).
Definition t69 (b0 : R) := (and (natural b0) (Rlt b0 x7)).
Definition t70 (x13 : (R -> R)) (b0 : R) := (Rplus (Rmult (Rmult t2 (sum x7 (t49 b0))) (x13 b0)) (Rmult t5 (Rmult (Rmult t2 (x13 b0)) (t10 b0)))).
Definition t71 (x13 : (R -> R)) := (sum x7 (fun b0 : R => (t70 x13 b0))).
Definition t72 := (Imp (And t16 t17) t67).
Definition t73 := (And (Imp t17 Top) (Imp Top t17)).
Definition t74 := (Atom 4).
Definition t75 := (by_logic 5 (Imp t16 (Imp t72 (Imp t73 (Imp (And (Imp t74 t67) (Imp t67 t74)) t74)))) ltac:(vm_cast_no_check checked)).
Definition t76 (x14 : R) (b0 : R) := (fun b1 : R => (Rmult (Rmult (x0 b1 x14) (x0 b1 b0)) (x4 b0))).
Definition t77 (x14 : R) := (fun b0 : R => (sum x2 (t76 x14 b0))).
Definition t78 (x14 : R) := (sum x2 (fun b0 : R => (Rmult (x6 b0) (x0 b0 x14)))).
Definition t79 (x14 : R) := (Rplus (Rmult t2 (sum x7 (t77 x14))) (Rmult t5 (Rmult t2 (t78 x14)))).
Definition t80 (x13 : (R -> R)) (x14 : R) := (Rmult (x5 x14) (x13 x14)).
Definition t81 (x13 : (R -> R)) (x14 : R) := (Rplus (Rmult (Rmult t2 (sum x7 (t77 x14))) (x13 x14)) (Rmult t5 (Rmult (Rmult t2 (x13 x14)) (t78 x14)))).
Definition t82 (x14 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (x0 b1 b0) (x0 b1 x14)) (x4 b0))))).
Definition t83 (x14 : R) := (@eq R (x5 x14) (Rplus (Rmult t5 (Rmult t2 (t78 x14))) (Rmult t2 (sum x7 (t82 x14))))).
Definition t84 := (Mul t24 t25).
Definition t85 := (by_ring (Equal (Add t25 t84) t35) ltac:(vm_cast_no_check checked)).
Definition t86 := (Mul t25 t28).
Definition t87 := (by_ring (Given 4 t21 (Equal (Add t26 (Mul t24 t27)) (Add (Mul t24 t27) t86))) ltac:(vm_cast_no_check checked)).
Definition t88 (x14 : R) (b0 : R) := (Rmult (x4 b0) (sum x2 (fun b1 : R => (Rmult (x0 b1 x14) (x0 b1 b0))))).
Definition t89 (x14 : R) := (fun b0 : R => (t88 x14 b0)).
Definition t90 (x14 : R) (b0 : R) := (fun b1 : R => (Rmult (Rmult (x4 b0) (x0 b1 x14)) (x0 b1 b0))).
Definition t91 (x14 : R) := (fun b0 : R => (sum x2 (t90 x14 b0))).
Definition t92 := (by_ring (Equal (Add t26 (Mul t24 t26)) t35) ltac:(vm_cast_no_check checked)).
Definition t93 := (by_ring (Equal (Add t47 (Mul t24 (Mul t27 t28))) (Mul (Add t26 (Mul t24 t86)) t23)) ltac:(vm_cast_no_check checked)).
Definition t94 (x13 : (R -> R)) := (fun b0 : R => (Rmult (t13 b0) (x13 b0))).
Definition t95 (x13 : (R -> R)) := (fun b0 : R => (Rmult (t10 b0) (x13 b0))).
Definition t96 := (by_ring (Given 2 t29 (Equal (Add t47 (Mul t24 (Mul t27 t28))) (Add (Add t35 (Mul t25 (Mul t29 t23))) (Mul t84 (Mul t28 t23))))) ltac:(vm_cast_no_check checked)).
Definition t97 := (by_ring (Given 2 t28 (Given 3 t29 (Equal (Add (Add t35 t26) (Mul t84 t23)) (Add t86 (Mul t24 (Mul t25 t29)))))) ltac:(vm_cast_no_check checked)).
Definition t98 (x13 : (R -> R)) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x0 b1 b2) (x0 b1 b0)) (x4 b2)) (x13 b0))).
Definition t99 (x13 : (R -> R)) := (fun b0 : R => (sum x2 (fun b1 : R => (sum x7 (t98 x13 b1 b0))))).
Definition t100 (x13 : (R -> R)) := (fun b0 : R => (sum x7 (fun b1 : R => (sum x2 (fun b2 : R => (Rmult (Rmult (Rmult (x0 b2 b1) (x0 b2 b0)) (x4 b1)) (x13 b0))))))).
Definition t101 (x11 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (x0 b1 b0) (x0 b1 x11)) (x4 b0))))).
Definition t102 (x11 : R) (x12 : R) := (fun b0 : R => (Rmult (Rmult (x0 b0 x12) (x0 b0 x11)) (x4 x12))).
Definition t103 := (by_ring (Equal (Mul t25 (Mul t36 t28)) (Mul (Mul t36 t28) t25)) ltac:(vm_cast_no_check checked)).
Definition t104 := (Mul t47 t28).
Definition t105 := (by_ring (Equal t104 (Mul (Mul (Mul t21 t25) t28) t23)) ltac:(vm_cast_no_check checked)).
Definition t106 (x13 : (R -> R)) (b0 : R) := (fun b1 : R => (Rmult (Rmult (x6 b1) (x0 b1 b0)) (x13 b0))).
Definition t107 (x13 : (R -> R)) := (fun b0 : R => (sum x2 (t106 x13 b0))).
Definition t108 (x11 : R) := (fun b0 : R => (Rmult (x6 b0) (x0 b0 x11))).
Definition t109 := (by_ring (Equal t47 (Mul (Mul t23 t25) t21)) ltac:(vm_cast_no_check checked)).
Definition s2 (x13 : (R -> R)) (h10 : t8) : (@eq R (t58 x13) (t66 x13)) := (t68 ((forall b0 : R, ((t69 b0) -> (@eq R (Rmult (x5 b0) (x13 b0)) (t70 x13 b0)))) :p (@eq R (t58 x13) (t71 x13)) :p (@eq R (t58 x13) (t66 x13)) :p no_propositions) (Kernel.sum_congruence x7 (fun b0 : R => (Rmult (x5 b0) (x13 b0))) (fun b0 : R => (t70 x13 b0))) (fun x14 : R => (fun h15 : (and (natural x14) (Rlt x14 x7)) => (t75 ((@eq R (x5 x14) (t79 x14)) :p (@eq R (t80 x13 x14) (t80 x13 x14)) :p (@eq R (t80 x13 x14) (Rmult (t79 x14) (x13 x14))) :p (@eq R (t80 x13 x14) (t81 x13 x14)) :p no_propositions) (t75 (t15 :p (@eq R (x5 x14) (x5 x14)) :p (t83 x14) :p (@eq R (x5 x14) (t79 x14)) :p no_propositions) (s0 h10) (Kernel.leibniz (fun b0 : (R -> R) => (@eq R (x5 x14) (b0 x14))) x5 t14) (equivalent (@eq R (x5 x14) (x5 x14)) True (eq_constant (x5 x14) (x5 x14) t34 (t85 ((x5 x14) :r no_reals)))) (equivalent (@eq R (x5 x14) (t79 x14)) (t83 x14) (inside R Prop (fun b0 : R => (@eq R (x5 x14) b0)) (t79 x14) (Rplus (Rmult t5 (Rmult t2 (t78 x14))) (Rmult t2 (sum x7 (t82 x14)))) (t87 (t2 :r (sum x7 (t77 x14)) :r (t78 x14) :r (sum x7 (t82 x14)) :r no_reals) (chain R (sum x7 (t82 x14)) (sum x7 (t89 x14)) (sum x7 (t77 x14)) (inside (R -> R) R t46 (t82 x14) (t89 x14) (pointwise R R (t82 x14) (t89 x14) (fun b0 : R => (chain R (sum x2 (fun b1 : R => (Rmult (Rmult (x0 b1 b0) (x0 b1 x14)) (x4 b0)))) (Rplus t31 (t88 x14 b0)) (t88 x14 b0) (sum_linear x2 (fun b1 : R => (Rmult (Rmult (x0 b1 b0) (x0 b1 x14)) (x4 b0))) (Plus R (Nothing R) (x4 b0) (fun b1 : R => (Rmult (x0 b1 x14) (x0 b1 b0))) ) (fun b1 : R => (t52 ((x0 b1 b0) :r (x0 b1 x14) :r (x4 b0) :r no_reals)))) (t53 ((x4 b0) :r (sum x2 (fun b1 : R => (Rmult (x0 b1 x14) (x0 b1 b0)))) :r no_reals)))))) (chain R (sum x7 (t89 x14)) (sum x7 (t91 x14)) (sum x7 (t77 x14)) (inside (R -> R) R t46 (t89 x14) (t91 x14) (pointwise R R (t89 x14) (t91 x14) (fun x11 : R => (into_sum (Rmult (x4 x11) (sum x2 (fun b0 : R => (Rmult (x0 b0 x14) (x0 b0 x11))))) (x4 x11) x2 (fun b0 : R => (Rmult (x0 b0 x14) (x0 b0 x11))) (fun b0 : R => (Rmult (Rmult (x4 x11) (x0 b0 x14)) (x0 b0 x11))) (same R (Rmult (x4 x11) (sum x2 (fun b0 : R => (Rmult (x0 b0 x14) (x0 b0 x11)))))) (fun x12 : R => (t56 ((x4 x11) :r (x0 x12 x14) :r (x0 x12 x11) :r no_reals))))))) (inside (R -> R) R t46 (t91 x14) (t77 x14) (pointwise R R (t91 x14) (t77 x14) (fun b0 : R => (inside (R -> R) R t42 (t90 x14 b0) (t76 x14 b0) (pointwise R R (t90 x14 b0) (t76 x14 b0) (fun b1 : R => (t57 ((x4 b0) :r (x0 b1 x14) :r (x0 b1 b0) :r no_reals)))))))))))))) (Kernel.leibniz (fun b0 : R => (@eq R (t80 x13 x14) (Rmult b0 (x13 x14)))) (x5 x14) (t79 x14)) (equivalent (@eq R (t80 x13 x14) (t80 x13 x14)) True (eq_constant (t80 x13 x14) (t80 x13 x14) t34 (t92 ((x5 x14) :r (x13 x14) :r no_reals)))) (equivalent (@eq R (t80 x13 x14) (t81 x13 x14)) (@eq R (t80 x13 x14) (Rmult (t79 x14) (x13 x14))) (inside R Prop (fun b0 : R => (@eq R (t80 x13 x14) b0)) (t81 x13 x14) (Rmult (t79 x14) (x13 x14)) (t93 (t2 :r (sum x7 (t77 x14)) :r (x13 x14) :r (t78 x14) :r no_reals))))))) (equivalent (@eq R (t58 x13) (t66 x13)) (@eq R (t58 x13) (t71 x13)) (inside R Prop (fun b0 : R => (@eq R (t58 x13) b0)) (t66 x13) (t71 x13) (flip R (t71 x13) (t66 x13) (chain R (t71 x13) (Rplus (Rplus t31 (Rmult t2 (sum x7 (t94 x13)))) (Rmult (Rmult t5 t2) (sum x7 (t95 x13)))) (t66 x13) (sum_linear x7 (fun b0 : R => (t70 x13 b0)) (Plus R (Plus R (Nothing R) t2 (t94 x13) ) (Rmult t5 t2) (t95 x13) ) (fun b0 : R => (t96 (t2 :r (sum x7 (t49 b0)) :r (x13 b0) :r (t10 b0) :r (t13 b0) :r no_reals) (s1 b0)))) (t97 (t2 :r (sum x7 (t94 x13)) :r (sum x7 (t95 x13)) :r (t62 x13) :r (t65 x13) :r no_reals) (chain R (sum x7 (t94 x13)) (sum x7 (t99 x13)) (t62 x13) (chain R (sum x7 (t94 x13)) (sum x7 (t100 x13)) (sum x7 (t99 x13)) (inside (R -> R) R t46 (t94 x13) (t100 x13) (pointwise R R (t94 x13) (t100 x13) (fun x11 : R => (into_sum (Rmult (sum x7 (t101 x11)) (x13 x11)) (x13 x11) x7 (t101 x11) (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (Rmult (x0 b1 b0) (x0 b1 x11)) (x4 b0)) (x13 x11))))) (t44 ((sum x7 (t101 x11)) :r (x13 x11) :r no_reals)) (fun x12 : R => (into_sum (Rmult (x13 x11) (sum x2 (t102 x11 x12))) (x13 x11) x2 (t102 x11 x12) (fun b0 : R => (Rmult (Rmult (Rmult (x0 b0 x12) (x0 b0 x11)) (x4 x12)) (x13 x11))) (same R (Rmult (x13 x11) (sum x2 (t102 x11 x12)))) (fun x16 : R => (t103 ((x13 x11) :r (x0 x16 x12) :r (x0 x16 x11) :r (x4 x12) :r no_reals))))))))) (inside (R -> R) R t46 (t100 x13) (t99 x13) (pointwise R R (t100 x13) (t99 x13) (fun x11 : R => (sum_swap x7 x2 (fun b0 : R => (fun b1 : R => (Rmult (Rmult (Rmult (x0 b1 b0) (x0 b1 x11)) (x4 b0)) (x13 x11))))))))) (inside (R -> R) R t46 (t99 x13) (t61 x13) (pointwise R R (t99 x13) (t61 x13) (fun b0 : R => (inside (R -> R) R t42 (fun b1 : R => (sum x7 (t98 x13 b1 b0))) (t60 x13 b0) (pointwise R R (fun b1 : R => (sum x7 (t98 x13 b1 b0))) (t60 x13 b0) (fun b1 : R => (inside (R -> R) R t46 (t98 x13 b1 b0) (t59 x13 b1 b0) (pointwise R R (t98 x13 b1 b0) (t59 x13 b1 b0) (fun b2 : R => (t105 ((x0 b1 b2) :r (x0 b1 b0) :r (x4 b2) :r (x13 b0) :r no_reals)))))))))))) (chain R (sum x7 (t95 x13)) (sum x7 (t107 x13)) (t65 x13) (inside (R -> R) R t46 (t95 x13) (t107 x13) (pointwise R R (t95 x13) (t107 x13) (fun x11 : R => (into_sum (Rmult (sum x2 (t108 x11)) (x13 x11)) (x13 x11) x2 (t108 x11) (fun b0 : R => (Rmult (Rmult (x6 b0) (x0 b0 x11)) (x13 x11))) (t44 ((sum x2 (t108 x11)) :r (x13 x11) :r no_reals)) (fun x12 : R => (t45 ((x13 x11) :r (x6 x12) :r (x0 x12 x11) :r no_reals))))))) (inside (R -> R) R t46 (t107 x13) (t64 x13) (pointwise R R (t107 x13) (t64 x13) (fun b0 : R => (inside (R -> R) R t42 (t106 x13 b0) (t63 x13 b0) (pointwise R R (t106 x13 b0) (t63 x13 b0) (fun b1 : R => (t109 ((x6 b1) :r (x0 b1 b0) :r (x13 b0) :r no_reals))))))))))))))).
Definition t110 := (IZR 1).
Definition t111 (x13 : (R -> R)) (b0 : R) := (fun b1 : R => (Rplus (Rmult t31 (Rplus (x4 b1) (Rmult t31 (x13 b1)))) (Rmult (x0 b0 b1) (Rplus t31 (Rplus (Rmult t110 (x13 b1)) (Rmult t31 t31)))))).
Definition t112 (x13 : (R -> R)) (b0 : R) := (fun b1 : R => (Rmult (x0 b0 b1) (Rplus (x4 b1) (Rmult t31 (x13 b1))))).
Definition t113 (x13 : (R -> R)) (b0 : R) := (Rplus (Rmult (Rplus (sum x7 (t111 x13 b0)) t31) (Rplus (sum x7 (t112 x13 b0)) (Rmult t5 (x6 b0)))) (Rmult (Rplus (sum x7 (t112 x13 b0)) (Rmult t5 (x6 b0))) (Rplus (sum x7 (t111 x13 b0)) t31))).
Definition t114 (x13 : (R -> R)) := (sum x2 (fun b0 : R => (t113 x13 b0))).
Definition t115 (x13 : (R -> R)) := (sum x2 (fun b0 : R => (power (Rplus (sum x7 (t112 x13 b0)) (Rmult t5 (x6 b0))) t0))).
Definition t116 (x13 : (R -> R)) := (Rplus (Rmult (t114 x13) t2) (Rmult (t115 x13) t31)).
Definition t117 (x13 : (R -> R)) := (Rplus (Rmult (t116 x13) t1) (Rmult (Rmult (t115 x13) t2) t31)).
Definition t118 := (by_logic 3 (Imp Top (Imp (And (Imp t16 Top) (Imp Top t16)) (Imp (And (Imp t17 t16) t18) t17))) ltac:(vm_cast_no_check checked)).
Definition t119 (x13 : (R -> R)) := (Rplus (Rplus (Rmult t2 (t62 x13)) (Rmult t5 (Rmult t2 (t65 x13)))) (Rmult t5 (t58 x13))).
Definition t120 := (by_logic 1 Top ltac:(vm_cast_no_check checked)).
Definition t121 := (Imp (And t16 (And (Imp t17 t17) (Imp t17 t17))) (And (Imp t17 t67) (Imp t67 t17))).
Definition t122 := (by_logic 4 (Imp t16 (Imp t121 (Imp (And (Imp t67 Top) (Imp Top t67)) t73))) ltac:(vm_cast_no_check checked)).
Definition t123 (x13 : (R -> R)) := (Rplus (Rplus (Rmult t2 (t62 x13)) (Rmult t5 (Rmult t2 (t65 x13)))) (Rmult t5 (t66 x13))).
Definition t124 := (by_ring (Equal (Add (Add (Add t26 (Mul t24 t27)) (Mul t24 (Add t26 (Mul t24 t27)))) (Mul t24 t35)) t35) ltac:(vm_cast_no_check checked)).
Definition t125 := (Var 6).
Definition t126 := (by_ring (Given 2 (Add (Mul t22 t125) (Mul t20 (Var 7))) (Given 5 (Num (Qmake 1 2)) (Equal (Add t25 (Mul t24 (Add (Mul (Add t36 (Mul t28 t35)) t29) (Mul (Mul t28 t23) t35)))) (Mul t24 (Add (Add (Add (Mul t23 t125) (Mul t24 (Mul t23 (Var 7)))) t84) (Mul t24 t35)))))) ltac:(vm_cast_no_check checked)).
Definition t127 (x13 : (R -> R)) (b0 : R) := (sum x7 (fun b1 : R => (Rmult (x0 b0 b1) (x13 b1)))).
Definition t128 (x13 : (R -> R)) := (fun b0 : R => (Rmult (t4 b0) (t127 x13 b0))).
Definition t129 (x13 : (R -> R)) := (fun b0 : R => (Rmult (x6 b0) (t127 x13 b0))).
Definition t130 := (by_ring (Given 1 t29 (Given 2 t28 (Equal (Add (Mul (Add t25 t35) (Add t21 (Mul t24 t23))) (Mul (Add t21 (Mul t24 t23)) (Add t25 t35))) (Add (Add t35 (Mul t22 (Mul t28 t29))) (Mul t20 (Mul t23 t29)))))) ltac:(vm_cast_no_check checked)).
Definition t131 := (Num (Qmake 1 1)).
Definition t132 := (by_ring (Equal (Add (Mul t35 (Add t25 (Mul t35 t21))) (Mul t23 (Add t35 (Add (Mul t131 t21) (Mul t35 t35))))) (Mul t23 t21)) ltac:(vm_cast_no_check checked)).
Definition t133 := (by_ring (Equal (Mul t25 (Add t21 (Mul t35 t23))) t26) ltac:(vm_cast_no_check checked)).
Definition t134 := (by_ring (Given 1 t23 (Given 2 t28 (Equal (Add (Add t35 (Mul t22 t25)) (Mul t20 t21)) (Add (Mul t22 t23) (Mul t20 t28))))) ltac:(vm_cast_no_check checked)).
Definition t135 (x13 : (R -> R)) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x0 b1 b2) (x4 b2)) (x0 b1 b0)) (x13 b0))).
Definition t136 (x13 : (R -> R)) := (fun b0 : R => (sum x2 (fun b1 : R => (sum x7 (t135 x13 b1 b0))))).
Definition t137 (x13 : (R -> R)) := (fun b0 : R => (sum x7 (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (Rmult (x0 b0 b1) (x4 b1)) (x0 b0 b2)) (x13 b2))))))).
Definition t138 (x11 : R) (x13 : (R -> R)) := (sum x7 (fun b0 : R => (Rmult (x0 x11 b0) (x13 b0)))).
Definition t139 := (by_ring (Equal (Mul t26 (Mul t23 t28)) t104) ltac:(vm_cast_no_check checked)).
Definition t140 (x13 : (R -> R)) (b0 : R) := (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (Rmult (x0 b0 b2) (x4 b2)) (x0 b0 b1)) (x13 b1))))).
Definition t141 (x13 : (R -> R)) := (fun b0 : R => (sum x7 (t140 x13 b0))).
Definition t142 := (by_ring (Equal t104 (Mul (Mul (Mul t23 t25) t28) t21)) ltac:(vm_cast_no_check checked)).
Definition t143 (x13 : (R -> R)) := (fun b0 : R => (sum x7 (fun b1 : R => (Rmult (Rmult (x6 b0) (x0 b0 b1)) (x13 b1))))).
Definition s3 (x13 : (R -> R)) (h10 : t8) : (@eq R (t117 x13) (t58 x13)) := (t118 ((@eq R t31 (t119 x13)) :p (@eq R (t117 x13) (t58 x13)) :p no_propositions) (t120 no_propositions) (t122 ((@eq R (t58 x13) (t66 x13)) :p (@eq R t31 (t119 x13)) :p (@eq R t31 (t123 x13)) :p no_propositions) (s2 x13 h10) (Kernel.leibniz (fun b0 : R => (and ((@eq R t31 (t119 x13)) -> (@eq R t31 (Rplus (Rplus (Rmult t2 (t62 x13)) (Rmult t5 (Rmult t2 (t65 x13)))) (Rmult t5 b0)))) ((@eq R t31 (Rplus (Rplus (Rmult t2 (t62 x13)) (Rmult t5 (Rmult t2 (t65 x13)))) (Rmult t5 b0))) -> (@eq R t31 (t119 x13))))) (t58 x13) (t66 x13)) (equivalent (@eq R t31 (t123 x13)) True (eq_constant t31 (t123 x13) t34 (t124 (t2 :r (t62 x13) :r (t65 x13) :r no_reals))))) (equivalent (@eq R (t117 x13) (t58 x13)) (@eq R t31 (t119 x13)) (eq_scaled (t117 x13) (t58 x13) t31 (t119 x13) (Qmake (-1) 1) checked (t126 ((t58 x13) :r (t114 x13) :r t2 :r (t115 x13) :r t1 :r (t62 x13) :r (t65 x13) :r no_reals) (chain R (t114 x13) (Rplus (Rplus t31 (Rmult t0 (sum x2 (t128 x13)))) (Rmult (IZR (-2)) (sum x2 (t129 x13)))) (Rplus (Rmult t0 (t62 x13)) (Rmult (IZR (-2)) (t65 x13))) (sum_linear x2 (fun b0 : R => (t113 x13 b0)) (Plus R (Plus R (Nothing R) t0 (t128 x13) ) (IZR (-2)) (t129 x13) ) (fun b0 : R => (t130 ((sum x7 (t111 x13 b0)) :r (sum x7 (t112 x13 b0)) :r (x6 b0) :r (t4 b0) :r (t127 x13 b0) :r no_reals) (inside (R -> R) R t46 (t111 x13 b0) (fun b1 : R => (Rmult (x0 b0 b1) (x13 b1))) (pointwise R R (t111 x13 b0) (fun b1 : R => (Rmult (x0 b0 b1) (x13 b1))) (fun b1 : R => (t132 ((x4 b1) :r (x13 b1) :r (x0 b0 b1) :r no_reals))))) (inside (R -> R) R t46 (t112 x13 b0) (t3 b0) (pointwise R R (t112 x13 b0) (t3 b0) (fun b1 : R => (t133 ((x0 b0 b1) :r (x4 b1) :r (x13 b1) :r no_reals)))))))) (t134 ((sum x2 (t128 x13)) :r (sum x2 (t129 x13)) :r (t62 x13) :r (t65 x13) :r no_reals) (chain R (sum x2 (t128 x13)) (sum x7 (t136 x13)) (t62 x13) (chain R (sum x2 (t128 x13)) (sum x2 (t137 x13)) (sum x7 (t136 x13)) (inside (R -> R) R t42 (t128 x13) (t137 x13) (pointwise R R (t128 x13) (t137 x13) (fun x11 : R => (into_sum (Rmult (sum x7 (t43 x11)) (t138 x11 x13)) (t138 x11 x13) x7 (t43 x11) (fun b0 : R => (sum x7 (fun b1 : R => (Rmult (Rmult (Rmult (x0 x11 b0) (x4 b0)) (x0 x11 b1)) (x13 b1))))) (t44 ((sum x7 (t43 x11)) :r (t138 x11 x13) :r no_reals)) (fun x12 : R => (into_sum (Rmult (t138 x11 x13) (Rmult (x0 x11 x12) (x4 x12))) (Rmult (x0 x11 x12) (x4 x12)) x7 (fun b0 : R => (Rmult (x0 x11 b0) (x13 b0))) (fun b0 : R => (Rmult (Rmult (Rmult (x0 x11 x12) (x4 x12)) (x0 x11 b0)) (x13 b0))) (t45 ((t138 x11 x13) :r (x0 x11 x12) :r (x4 x12) :r no_reals)) (fun x16 : R => (t139 ((x0 x11 x12) :r (x4 x12) :r (x0 x11 x16) :r (x13 x16) :r no_reals))))))))) (chain R (sum x2 (t137 x13)) (sum x2 (t141 x13)) (sum x7 (t136 x13)) (inside (R -> R) R t42 (t137 x13) (t141 x13) (pointwise R R (t137 x13) (t141 x13) (fun x11 : R => (sum_swap x7 x7 (fun b0 : R => (fun b1 : R => (Rmult (Rmult (Rmult (x0 x11 b0) (x4 b0)) (x0 x11 b1)) (x13 b1)))))))) (sum_swap x2 x7 (fun b0 : R => (t140 x13 b0))))) (inside (R -> R) R t46 (t136 x13) (t61 x13) (pointwise R R (t136 x13) (t61 x13) (fun b0 : R => (inside (R -> R) R t42 (fun b1 : R => (sum x7 (t135 x13 b1 b0))) (t60 x13 b0) (pointwise R R (fun b1 : R => (sum x7 (t135 x13 b1 b0))) (t60 x13 b0) (fun b1 : R => (inside (R -> R) R t46 (t135 x13 b1 b0) (t59 x13 b1 b0) (pointwise R R (t135 x13 b1 b0) (t59 x13 b1 b0) (fun b2 : R => (t142 ((x0 b1 b2) :r (x4 b2) :r (x0 b1 b0) :r (x13 b0) :r no_reals)))))))))))) (chain R (sum x2 (t129 x13)) (sum x7 (t107 x13)) (t65 x13) (chain R (sum x2 (t129 x13)) (sum x2 (t143 x13)) (sum x7 (t107 x13)) (inside (R -> R) R t42 (t129 x13) (t143 x13) (pointwise R R (t129 x13) (t143 x13) (fun x11 : R => (into_sum (Rmult (x6 x11) (t138 x11 x13)) (x6 x11) x7 (fun b0 : R => (Rmult (x0 x11 b0) (x13 b0))) (fun b0 : R => (Rmult (Rmult (x6 x11) (x0 x11 b0)) (x13 b0))) (same R (Rmult (x6 x11) (t138 x11 x13))) (fun x12 : R => (t56 ((x6 x11) :r (x0 x11 x12) :r (x13 x12) :r no_reals))))))) (sum_swap x2 x7 (fun b0 : R => (fun b1 : R => (Rmult (Rmult (x6 b0) (x0 b0 b1)) (x13 b1)))))) (inside (R -> R) R t46 (t107 x13) (t64 x13) (pointwise R R (t107 x13) (t64 x13) (fun b0 : R => (inside (R -> R) R t42 (t106 x13 b0) (t63 x13 b0) (pointwise R R (t106 x13 b0) (t63 x13 b0) (fun b1 : R => (t109 ((x6 b1) :r (x0 b1 b0) :r (x13 b0) :r no_reals))))))))))) (inv_number (Qmake 2 1)))))).
Definition t144 (x13 : (R -> R)) (x17 : R) (b0 : R) := (sum x7 (fun b1 : R => (Rmult (x0 x17 b1) (Rplus (x4 b1) (Rmult b0 (x13 b1)))))).
Definition t145 (x13 : (R -> R)) (x17 : R) := (fun b0 : R => (Rplus (t144 x13 x17 b0) (Rmult t5 (x6 x17)))).
Definition t146 (x13 : (R -> R)) (x17 : R) (b0 : R) := (Rplus (Rmult t31 (Rplus (x4 b0) (Rmult t31 (x13 b0)))) (Rmult (x0 x17 b0) (Rplus t31 (Rplus (Rmult t110 (x13 b0)) (Rmult t31 t31))))).
Definition t147 (x13 : (R -> R)) (x17 : R) := (Rplus (sum x7 (fun b0 : R => (t146 x13 x17 b0))) t31).
Definition t148 := (by_logic 4 (Imp t72 (Imp t16 (Imp t17 t67))) ltac:(vm_cast_no_check checked)).
Definition t149 (x17 : R) := (fun b0 : R => (Rmult t5 (x6 x17))).
Definition t150 := (by_logic 3 (Imp t18 t18) ltac:(vm_cast_no_check checked)).
Definition t151 (x13 : (R -> R)) (x18 : R) := (has_derivative (fun b0 : R => (Rplus (x4 x18) (Rmult b0 (x13 x18)))) t31 (Rplus t31 (Rplus (Rmult t110 (x13 x18)) (Rmult t31 t31)))).
Definition t152 := (fun b0 : (R -> R) => (has_derivative b0 t31 t31)).
Definition t153 := (by_ring (Equal t25 (Add (Mul t35 t21) t25)) ltac:(vm_cast_no_check checked)).
Definition t154 (x18 : R) := (has_derivative (fun b0 : R => (x4 x18)) t31 t31).
Definition t155 (x18 : R) := (fun b0 : R => (Rplus (Rmult t31 b0) (x4 x18))).
Definition t156 := (fun b0 : R => b0).
Definition t157 := (fun b0 : R => (Rplus (Rmult t110 b0) t31)).
Definition t158 := (by_ring (Equal t25 (Add (Mul t131 t25) t35)) ltac:(vm_cast_no_check checked)).
Definition t159 (x17 : R) := (fun b0 : R => (Rplus (Rmult t31 b0) (Rmult t5 (x6 x17)))).
Definition t160 := (by_ring (Equal t84 (Add (Mul t35 t21) t84)) ltac:(vm_cast_no_check checked)).
Definition s4 (x13 : (R -> R)) (x17 : R) : (has_derivative (t145 x13 x17) t31 (t147 x13 x17)) := (t148 ((has_derivative (fun b0 : R => (t144 x13 x17 b0)) t31 (sum x7 (fun b0 : R => (t146 x13 x17 b0)))) :p (has_derivative (t149 x17) t31 t31) :p (has_derivative (t145 x13 x17) t31 (t147 x13 x17)) :p no_propositions) (Kernel.derivative_add (fun b0 : R => (t144 x13 x17 b0)) (t149 x17) t31 (sum x7 (fun b0 : R => (t146 x13 x17 b0))) t31) (t150 ((forall b0 : R, ((t69 b0) -> (has_derivative (fun b1 : R => (Rmult (x0 x17 b0) (Rplus (x4 b0) (Rmult b1 (x13 b0))))) t31 (t146 x13 x17 b0)))) :p (has_derivative (fun b0 : R => (t144 x13 x17 b0)) t31 (sum x7 (fun b0 : R => (t146 x13 x17 b0)))) :p no_propositions) (Kernel.derivative_sum x7 (fun b0 : R => (fun b1 : R => (Rmult (x0 x17 b0) (Rplus (x4 b0) (Rmult b1 (x13 b0)))))) t31 (fun b0 : R => (t146 x13 x17 b0))) (fun x18 : R => (fun h19 : (and (natural x18) (Rlt x18 x7)) => (t148 ((has_derivative (fun b0 : R => (x0 x17 x18)) t31 t31) :p (t151 x13 x18) :p (has_derivative (fun b0 : R => (Rmult (x0 x17 x18) (Rplus (x4 x18) (Rmult b0 (x13 x18))))) t31 (Rplus (Rmult t31 (Rplus (x4 x18) (Rmult t31 (x13 x18)))) (Rmult (x0 x17 x18) (Rplus t31 (Rplus (Rmult t110 (x13 x18)) (Rmult t31 t31)))))) :p no_propositions) (Kernel.derivative_multiply (fun b0 : R => (x0 x17 x18)) (fun b0 : R => (Rplus (x4 x18) (Rmult b0 (x13 x18)))) t31 t31 (Rplus t31 (Rplus (Rmult t110 (x13 x18)) (Rmult t31 t31)))) (t19 ((has_derivative (fun b0 : R => (Rplus (Rmult t31 b0) (x0 x17 x18))) t31 t31) :p (has_derivative (fun b0 : R => (x0 x17 x18)) t31 t31) :p no_propositions) (Kernel.derivative_affine t31 (x0 x17 x18) t31) (equivalent (has_derivative (fun b0 : R => (x0 x17 x18)) t31 t31) (has_derivative (fun b0 : R => (Rplus (Rmult t31 b0) (x0 x17 x18))) t31 t31) (inside (R -> R) Prop t152 (fun b0 : R => (x0 x17 x18)) (fun b0 : R => (Rplus (Rmult t31 b0) (x0 x17 x18))) (pointwise R R (fun b0 : R => (x0 x17 x18)) (fun b0 : R => (Rplus (Rmult t31 b0) (x0 x17 x18))) (fun b0 : R => (t153 ((x0 x17 x18) :r b0 :r no_reals))))))) (t148 ((t154 x18) :p (has_derivative (fun b0 : R => (Rmult b0 (x13 x18))) t31 (Rplus (Rmult t110 (x13 x18)) (Rmult t31 t31))) :p (t151 x13 x18) :p no_propositions) (Kernel.derivative_add (fun b0 : R => (x4 x18)) (fun b0 : R => (Rmult b0 (x13 x18))) t31 t31 (Rplus (Rmult t110 (x13 x18)) (Rmult t31 t31))) (t19 ((has_derivative (t155 x18) t31 t31) :p (t154 x18) :p no_propositions) (Kernel.derivative_affine t31 (x4 x18) t31) (equivalent (t154 x18) (has_derivative (t155 x18) t31 t31) (inside (R -> R) Prop t152 (fun b0 : R => (x4 x18)) (t155 x18) (pointwise R R (fun b0 : R => (x4 x18)) (t155 x18) (fun b0 : R => (t153 ((x4 x18) :r b0 :r no_reals))))))) (t148 ((has_derivative t156 t31 t110) :p (has_derivative (fun b0 : R => (x13 x18)) t31 t31) :p (has_derivative (fun b0 : R => (Rmult b0 (x13 x18))) t31 (Rplus (Rmult t110 (x13 x18)) (Rmult t31 t31))) :p no_propositions) (Kernel.derivative_multiply t156 (fun b0 : R => (x13 x18)) t31 t110 t31) (t19 ((has_derivative t157 t31 t110) :p (has_derivative t156 t31 t110) :p no_propositions) (Kernel.derivative_affine t110 t31 t31) (equivalent (has_derivative t156 t31 t110) (has_derivative t157 t31 t110) (inside (R -> R) Prop (fun b0 : (R -> R) => (has_derivative b0 t31 t110)) t156 t157 (pointwise R R t156 t157 (fun b0 : R => (t158 (b0 :r no_reals))))))) (t19 ((has_derivative (fun b0 : R => (Rplus (Rmult t31 b0) (x13 x18))) t31 t31) :p (has_derivative (fun b0 : R => (x13 x18)) t31 t31) :p no_propositions) (Kernel.derivative_affine t31 (x13 x18) t31) (equivalent (has_derivative (fun b0 : R => (x13 x18)) t31 t31) (has_derivative (fun b0 : R => (Rplus (Rmult t31 b0) (x13 x18))) t31 t31) (inside (R -> R) Prop t152 (fun b0 : R => (x13 x18)) (fun b0 : R => (Rplus (Rmult t31 b0) (x13 x18))) (pointwise R R (fun b0 : R => (x13 x18)) (fun b0 : R => (Rplus (Rmult t31 b0) (x13 x18))) (fun b0 : R => (t153 ((x13 x18) :r b0 :r no_reals))))))))))))) (t19 ((has_derivative (t159 x17) t31 t31) :p (has_derivative (t149 x17) t31 t31) :p no_propositions) (Kernel.derivative_affine t31 (Rmult t5 (x6 x17)) t31) (equivalent (has_derivative (t149 x17) t31 t31) (has_derivative (t159 x17) t31 t31) (inside (R -> R) Prop t152 (t149 x17) (t159 x17) (pointwise R R (t149 x17) (t159 x17) (fun b0 : R => (t160 ((x6 x17) :r b0 :r no_reals)))))))).
Definition t161 (b0 : R) := (fun b1 : R => (Rmult (x0 b1 b0) (x6 b1))).
Definition s5 (b0 : R) : (@eq R (sum x2 (t161 b0)) (t10 b0)) := (inside (R -> R) R t42 (t161 b0) (t9 b0) (pointwise R R (t161 b0) (t9 b0) (fun b1 : R => (t44 ((x0 b1 b0) :r (x6 b1) :r no_reals))))).
Definition t162 (x17 : R) := (fun b0 : R => (Rmult (x5 b0) (x0 x17 b0))).
Definition t163 (x17 : R) := (sum x7 (t162 x17)).
Definition t164 (x17 : R) (b0 : R) := (fun b1 : R => (Rmult (Rmult (x0 x17 b0) (x6 b1)) (x0 b1 b0))).
Definition t165 (x17 : R) := (fun b0 : R => (sum x2 (t164 x17 b0))).
Definition t166 (x17 : R) := (sum x7 (t165 x17)).
Definition t167 (x17 : R) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x0 b1 b0) (x0 x17 b0)) (x0 b1 b2)) (x4 b2))).
Definition t168 (x17 : R) (b0 : R) := (fun b1 : R => (sum x7 (t167 x17 b1 b0))).
Definition t169 (x17 : R) := (fun b0 : R => (sum x2 (t168 x17 b0))).
Definition t170 (x17 : R) := (sum x7 (t169 x17)).
Definition t171 (x17 : R) := (Rplus (Rmult t5 (Rmult t2 (t166 x17))) (Rmult t2 (t170 x17))).
Definition t172 (x17 : R) (b0 : R) := (Rplus (Rmult t5 (Rmult (Rmult t2 (sum x2 (t161 b0))) (x0 x17 b0))) (Rmult (Rmult t2 (sum x7 (t49 b0))) (x0 x17 b0))).
Definition t173 (x17 : R) := (sum x7 (fun b0 : R => (t172 x17 b0))).
Definition t174 (x20 : R) := (fun b0 : R => (Rmult (x0 b0 x20) (x6 b0))).
Definition t175 (x20 : R) := (sum x2 (t174 x20)).
Definition t176 (x20 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (x0 b1 x20) (x0 b1 b0)) (x4 b0))))).
Definition t177 (x20 : R) := (Rplus (Rmult t5 (Rmult t2 (t175 x20))) (Rmult t2 (sum x7 (t176 x20)))).
Definition t178 (x17 : R) (x20 : R) := (Rmult (x5 x20) (x0 x17 x20)).
Definition t179 (x17 : R) (x20 : R) := (Rplus (Rmult t5 (Rmult (Rmult t2 (t175 x20)) (x0 x17 x20))) (Rmult (Rmult t2 (sum x7 (t176 x20))) (x0 x17 x20))).
Definition t180 (x20 : R) := (fun b0 : R => (Rmult (x6 b0) (x0 b0 x20))).
Definition t181 (x20 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (x0 b1 b0) (x0 b1 x20)) (x4 b0))))).
Definition t182 (x20 : R) := (Rplus (Rmult t5 (Rmult t2 (sum x2 (t180 x20)))) (Rmult t2 (sum x7 (t181 x20)))).
Definition t183 := (Add (Mul t24 t86) (Mul t25 t29)).
Definition t184 := (by_ring (Given 4 t21 (Given 5 t23 (Equal (Add (Mul t24 t26) t27) t183))) ltac:(vm_cast_no_check checked)).
Definition t185 (x20 : R) (b0 : R) := (sum x2 (fun b1 : R => (Rmult (x0 b1 x20) (x0 b1 b0)))).
Definition t186 (x20 : R) := (fun b0 : R => (Rmult (t185 x20 b0) (x4 b0))).
Definition t187 := (by_ring (Equal (Add t35 t26) (Mul t21 t25)) ltac:(vm_cast_no_check checked)).
Definition t188 := (by_ring (Equal (Add (Mul t24 t47) (Mul t86 t23)) (Mul (Add (Mul t24 t26) t86) t23)) ltac:(vm_cast_no_check checked)).
Definition t189 (x17 : R) := (fun b0 : R => (Rmult (t10 b0) (x0 x17 b0))).
Definition t190 (x17 : R) := (fun b0 : R => (Rmult (x0 x17 b0) (t13 b0))).
Definition t191 := (by_ring (Given 2 t29 (Given 4 t125 (Equal (Add (Mul t24 t47) (Mul t86 t23)) (Add (Add t35 (Mul t84 (Mul t29 t23))) (Mul t25 (Mul t23 t125)))))) ltac:(vm_cast_no_check checked)).
Definition t192 := (by_ring (Given 2 t28 (Given 3 t29 (Equal (Add (Add t35 (Mul t84 t21)) t27) t183))) ltac:(vm_cast_no_check checked)).
Definition t193 (x17 : R) (b0 : R) := (fun b1 : R => (Rmult (Rmult (x6 b1) (x0 b1 b0)) (x0 x17 b0))).
Definition t194 (x17 : R) := (fun b0 : R => (sum x2 (t193 x17 b0))).
Definition t195 (x17 : R) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x0 x17 b0) (x0 b1 b2)) (x0 b1 b0)) (x4 b2))).
Definition t196 (x17 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (sum x7 (t195 x17 b1 b0))))).
Definition t197 (x17 : R) := (fun b0 : R => (sum x7 (fun b1 : R => (sum x2 (fun b2 : R => (Rmult (Rmult (Rmult (x0 x17 b0) (x0 b2 b1)) (x0 b2 b0)) (x4 b1))))))).
Definition t198 := (by_ring (Equal (Mul t25 (Mul t36 t28)) t104) ltac:(vm_cast_no_check checked)).
Definition t199 := (by_ring (Equal t104 (Mul (Mul (Mul t23 t25) t21) t28)) ltac:(vm_cast_no_check checked)).
Definition s6 (x17 : R) (h10 : t8) : (@eq R (t163 x17) (t171 x17)) := (t68 ((forall b0 : R, ((t69 b0) -> (@eq R (Rmult (x5 b0) (x0 x17 b0)) (t172 x17 b0)))) :p (@eq R (t163 x17) (t173 x17)) :p (@eq R (t163 x17) (t171 x17)) :p no_propositions) (Kernel.sum_congruence x7 (t162 x17) (fun b0 : R => (t172 x17 b0))) (fun x20 : R => (fun h21 : (and (natural x20) (Rlt x20 x7)) => (t75 ((@eq R (x5 x20) (t177 x20)) :p (@eq R (t178 x17 x20) (t178 x17 x20)) :p (@eq R (t178 x17 x20) (Rmult (t177 x20) (x0 x17 x20))) :p (@eq R (t178 x17 x20) (t179 x17 x20)) :p no_propositions) (t75 (t15 :p (@eq R (x5 x20) (x5 x20)) :p (@eq R (x5 x20) (t182 x20)) :p (@eq R (x5 x20) (t177 x20)) :p no_propositions) (s0 h10) (Kernel.leibniz (fun b0 : (R -> R) => (@eq R (x5 x20) (b0 x20))) x5 t14) (equivalent (@eq R (x5 x20) (x5 x20)) True (eq_constant (x5 x20) (x5 x20) t34 (t85 ((x5 x20) :r no_reals)))) (equivalent (@eq R (x5 x20) (t177 x20)) (@eq R (x5 x20) (t182 x20)) (inside R Prop (fun b0 : R => (@eq R (x5 x20) b0)) (t177 x20) (t182 x20) (t184 (t2 :r (t175 x20) :r (sum x7 (t176 x20)) :r (sum x2 (t180 x20)) :r (sum x7 (t181 x20)) :r no_reals) (inside (R -> R) R t42 (t180 x20) (t174 x20) (pointwise R R (t180 x20) (t174 x20) (fun b0 : R => (t44 ((x6 b0) :r (x0 b0 x20) :r no_reals))))) (chain R (sum x7 (t181 x20)) (sum x7 (t186 x20)) (sum x7 (t176 x20)) (inside (R -> R) R t46 (t181 x20) (t186 x20) (pointwise R R (t181 x20) (t186 x20) (fun b0 : R => (chain R (sum x2 (fun b1 : R => (Rmult (Rmult (x0 b1 b0) (x0 b1 x20)) (x4 b0)))) (Rplus t31 (Rmult (x4 b0) (t185 x20 b0))) (Rmult (t185 x20 b0) (x4 b0)) (sum_linear x2 (fun b1 : R => (Rmult (Rmult (x0 b1 b0) (x0 b1 x20)) (x4 b0))) (Plus R (Nothing R) (x4 b0) (fun b1 : R => (Rmult (x0 b1 x20) (x0 b1 b0))) ) (fun b1 : R => (t52 ((x0 b1 b0) :r (x0 b1 x20) :r (x4 b0) :r no_reals)))) (t187 ((x4 b0) :r (t185 x20 b0) :r no_reals)))))) (inside (R -> R) R t46 (t186 x20) (t176 x20) (pointwise R R (t186 x20) (t176 x20) (fun x11 : R => (into_sum (Rmult (sum x2 (fun b0 : R => (Rmult (x0 b0 x20) (x0 b0 x11)))) (x4 x11)) (x4 x11) x2 (fun b0 : R => (Rmult (x0 b0 x20) (x0 b0 x11))) (fun b0 : R => (Rmult (Rmult (x0 b0 x20) (x0 b0 x11)) (x4 x11))) (t44 ((sum x2 (fun b0 : R => (Rmult (x0 b0 x20) (x0 b0 x11)))) :r (x4 x11) :r no_reals)) (fun x12 : R => (t45 ((x4 x11) :r (x0 x12 x20) :r (x0 x12 x11) :r no_reals)))))))))))) (Kernel.leibniz (fun b0 : R => (@eq R (t178 x17 x20) (Rmult b0 (x0 x17 x20)))) (x5 x20) (t177 x20)) (equivalent (@eq R (t178 x17 x20) (t178 x17 x20)) True (eq_constant (t178 x17 x20) (t178 x17 x20) t34 (t92 ((x5 x20) :r (x0 x17 x20) :r no_reals)))) (equivalent (@eq R (t178 x17 x20) (t179 x17 x20)) (@eq R (t178 x17 x20) (Rmult (t177 x20) (x0 x17 x20))) (inside R Prop (fun b0 : R => (@eq R (t178 x17 x20) b0)) (t179 x17 x20) (Rmult (t177 x20) (x0 x17 x20)) (t188 (t2 :r (t175 x20) :r (x0 x17 x20) :r (sum x7 (t176 x20)) :r no_reals))))))) (equivalent (@eq R (t163 x17) (t171 x17)) (@eq R (t163 x17) (t173 x17)) (inside R Prop (fun b0 : R => (@eq R (t163 x17) b0)) (t171 x17) (t173 x17) (flip R (t173 x17) (t171 x17) (chain R (t173 x17) (Rplus (Rplus t31 (Rmult (Rmult t5 t2) (sum x7 (t189 x17)))) (Rmult t2 (sum x7 (t190 x17)))) (t171 x17) (sum_linear x7 (fun b0 : R => (t172 x17 b0)) (Plus R (Plus R (Nothing R) (Rmult t5 t2) (t189 x17) ) t2 (t190 x17) ) (fun b0 : R => (t191 (t2 :r (sum x2 (t161 b0)) :r (x0 x17 b0) :r (sum x7 (t49 b0)) :r (t10 b0) :r (t13 b0) :r no_reals) (s5 b0) (s1 b0)))) (t192 (t2 :r (sum x7 (t189 x17)) :r (sum x7 (t190 x17)) :r (t166 x17) :r (t170 x17) :r no_reals) (chain R (sum x7 (t189 x17)) (sum x7 (t194 x17)) (t166 x17) (inside (R -> R) R t46 (t189 x17) (t194 x17) (pointwise R R (t189 x17) (t194 x17) (fun x11 : R => (into_sum (Rmult (sum x2 (t108 x11)) (x0 x17 x11)) (x0 x17 x11) x2 (t108 x11) (fun b0 : R => (Rmult (Rmult (x6 b0) (x0 b0 x11)) (x0 x17 x11))) (t44 ((sum x2 (t108 x11)) :r (x0 x17 x11) :r no_reals)) (fun x12 : R => (t45 ((x0 x17 x11) :r (x6 x12) :r (x0 x12 x11) :r no_reals))))))) (inside (R -> R) R t46 (t194 x17) (t165 x17) (pointwise R R (t194 x17) (t165 x17) (fun b0 : R => (inside (R -> R) R t42 (t193 x17 b0) (t164 x17 b0) (pointwise R R (t193 x17 b0) (t164 x17 b0) (fun b1 : R => (t109 ((x6 b1) :r (x0 b1 b0) :r (x0 x17 b0) :r no_reals))))))))) (chain R (sum x7 (t190 x17)) (sum x7 (t196 x17)) (t170 x17) (chain R (sum x7 (t190 x17)) (sum x7 (t197 x17)) (sum x7 (t196 x17)) (inside (R -> R) R t46 (t190 x17) (t197 x17) (pointwise R R (t190 x17) (t197 x17) (fun x11 : R => (into_sum (Rmult (x0 x17 x11) (sum x7 (t101 x11))) (x0 x17 x11) x7 (t101 x11) (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (Rmult (x0 x17 x11) (x0 b1 b0)) (x0 b1 x11)) (x4 b0))))) (same R (Rmult (x0 x17 x11) (sum x7 (t101 x11)))) (fun x12 : R => (into_sum (Rmult (x0 x17 x11) (sum x2 (t102 x11 x12))) (x0 x17 x11) x2 (t102 x11 x12) (fun b0 : R => (Rmult (Rmult (Rmult (x0 x17 x11) (x0 b0 x12)) (x0 b0 x11)) (x4 x12))) (same R (Rmult (x0 x17 x11) (sum x2 (t102 x11 x12)))) (fun x16 : R => (t198 ((x0 x17 x11) :r (x0 x16 x12) :r (x0 x16 x11) :r (x4 x12) :r no_reals))))))))) (inside (R -> R) R t46 (t197 x17) (t196 x17) (pointwise R R (t197 x17) (t196 x17) (fun x11 : R => (sum_swap x7 x2 (fun b0 : R => (fun b1 : R => (Rmult (Rmult (Rmult (x0 x17 x11) (x0 b1 b0)) (x0 b1 x11)) (x4 b0))))))))) (inside (R -> R) R t46 (t196 x17) (t169 x17) (pointwise R R (t196 x17) (t169 x17) (fun b0 : R => (inside (R -> R) R t42 (fun b1 : R => (sum x7 (t195 x17 b1 b0))) (t168 x17 b0) (pointwise R R (fun b1 : R => (sum x7 (t195 x17 b1 b0))) (t168 x17 b0) (fun b1 : R => (inside (R -> R) R t46 (t195 x17 b1 b0) (t167 x17 b1 b0) (pointwise R R (t195 x17 b1 b0) (t167 x17 b1 b0) (fun b2 : R => (t199 ((x0 x17 b0) :r (x0 b1 b2) :r (x0 b1 b0) :r (x4 b2) :r no_reals)))))))))))))))))).
Definition t200 := (@eq (R -> R -> R) x3 x0).
Definition t201 (x17 : R) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x3 x17 b2) (x3 b0 b2)) (x3 b0 b1)) (x4 b1))).
Definition t202 (x17 : R) (b0 : R) := (fun b1 : R => (sum x7 (t201 x17 b1 b0))).
Definition t203 (x17 : R) := (fun b0 : R => (sum x7 (t202 x17 b0))).
Definition t204 (x17 : R) := (sum x2 (t203 x17)).
Definition t205 := (by_logic 5 (Imp t18 (Imp t67 (Imp (And (Imp t67 t16) (Imp t16 t67)) (Imp (And (Imp t74 t17) (Imp t17 t74)) t74)))) ltac:(vm_cast_no_check checked)).
Definition t206 (x17 : R) (b0 : R) := (sum x7 (fun b1 : R => (Rmult (x0 b0 b1) (x0 x17 b1)))).
Definition t207 (x17 : R) := (forall b0 : R, ((and (natural b0) (Rlt b0 x2)) -> (@eq R (sum x7 (t202 x17 b0)) (Rmult (t206 x17 b0) (t4 b0))))).
Definition t208 (x17 : R) := (fun b0 : R => (Rmult (t206 x17 b0) (t4 b0))).
Definition t209 (b0 : R) := (fun b1 : R => (Rmult (x3 b0 b1) (x4 b1))).
Definition t210 (b0 : R) := (sum x7 (t209 b0)).
Definition t211 (x17 : R) (b0 : R) := (Rmult (sum x7 (fun b1 : R => (Rmult (x3 b0 b1) (x3 x17 b1)))) (t210 b0)).
Definition t212 (x17 : R) := (forall b0 : R, ((and (natural b0) (Rlt b0 x2)) -> (@eq R (t211 x17 b0) (Rmult (t206 x17 b0) (t4 b0))))).
Definition t213 := (Atom 5).
Definition t214 := (by_logic 6 (Imp t16 (Imp t72 (Imp t74 (Imp (Imp (And t74 t67) t213) (Imp t73 t213))))) ltac:(vm_cast_no_check checked)).
Definition t215 (x17 : R) (x23 : R) := (sum x7 (fun b0 : R => (Rmult (x3 x23 b0) (x3 x17 b0)))).
Definition t216 (x17 : R) (x23 : R) := (sum x7 (fun b0 : R => (Rmult (x0 x23 b0) (x0 x17 b0)))).
Definition t217 (x23 : R) := (sum x7 (fun b0 : R => (Rmult (x3 x23 b0) (x4 b0)))).
Definition t218 (x17 : R) (x23 : R) := (Rmult (t215 x17 x23) (t217 x23)).
Definition t219 (x23 : R) := (sum x7 (fun b0 : R => (Rmult (x0 x23 b0) (x4 b0)))).
Definition t220 (x17 : R) (x23 : R) (x25 : R) := (Rmult (x3 x23 x25) (x3 x17 x25)).
Definition t221 := (by_logic 4 (Imp t16 (Imp t72 (Imp t73 t67))) ltac:(vm_cast_no_check checked)).
Definition t222 (x23 : R) (x25 : R) := (Rmult (x3 x23 x25) (x4 x25)).
Definition t223 := (fun b0 : (R -> Prop) => (forall b1 : R, (b0 b1))).
Definition t224 (x17 : R) := (fun b0 : R => ((and (natural b0) (Rlt b0 x2)) -> (@eq R (t211 x17 b0) (Rmult (t206 x17 b0) (t4 b0))))).
Definition t225 (x17 : R) := (fun b0 : R => ((and (natural b0) (Rlt b0 x2)) -> (@eq R (sum x7 (t202 x17 b0)) (Rmult (t206 x17 b0) (t4 b0))))).
Definition t226 (x17 : R) (b0 : R) := (sum x7 (fun b1 : R => (Rmult (x3 x17 b1) (x3 b0 b1)))).
Definition t227 := (by_ring (Given 1 (Mul (Mul t23 t28) t21) (Equal t25 (Add t35 (Mul t21 (Mul t23 t28))))) ltac:(vm_cast_no_check checked)).
Definition t228 (x17 : R) (b0 : R) := (sum x7 (fun b2 : R => (Rmult (x3 x17 b2) (x3 b0 b2)))).
Definition t229 := (by_ring (Equal t104 (Add t35 (Mul (Mul t23 t28) t26))) ltac:(vm_cast_no_check checked)).
Definition t230 := (by_ring (Equal (Add t35 t47) t47) ltac:(vm_cast_no_check checked)).
Definition t231 := (by_ring (Given 1 t23 (Equal (Add t35 t26) (Mul t23 t21))) ltac:(vm_cast_no_check checked)).
Definition t232 (x17 : R) := (fun b0 : R => (Rmult (t4 b0) (t206 x17 b0))).
Definition t233 (x17 : R) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x0 b1 b2) (x4 b2)) (x0 b1 b0)) (x0 x17 b0))).
Definition t234 (x17 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (sum x7 (t233 x17 b1 b0))))).
Definition t235 (x17 : R) := (fun b0 : R => (sum x7 (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (Rmult (x0 b0 b1) (x4 b1)) (x0 b0 b2)) (x0 x17 b2))))))).
Definition t236 (x11 : R) (x17 : R) := (sum x7 (fun b0 : R => (Rmult (x0 x11 b0) (x0 x17 b0)))).
Definition t237 (x17 : R) (b0 : R) := (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (Rmult (x0 b0 b2) (x4 b2)) (x0 b0 b1)) (x0 x17 b1))))).
Definition t238 (x17 : R) := (fun b0 : R => (sum x7 (t237 x17 b0))).
Definition t239 := (by_ring (Equal t104 (Mul (Mul (Mul t23 t28) t25) t21)) ltac:(vm_cast_no_check checked)).
Definition s7 (x17 : R) (h22 : t200) : (@eq R (t204 x17) (t170 x17)) := (t205 ((t207 x17) :p (@eq R (t204 x17) (sum x2 (t208 x17))) :p (t212 x17) :p (@eq R (t204 x17) (t170 x17)) :p no_propositions) (Kernel.sum_congruence x2 (t203 x17) (t208 x17)) (fun x23 : R => (fun h24 : (and (natural x23) (Rlt x23 x2)) => (t214 ((@eq R (t215 x17 x23) (t216 x17 x23)) :p (@eq R (t218 x17 x23) (t218 x17 x23)) :p (@eq R (t218 x17 x23) (Rmult (t216 x17 x23) (t217 x23))) :p (@eq R (t217 x23) (t219 x23)) :p (@eq R (t218 x17 x23) (Rmult (t216 x17 x23) (t219 x23))) :p no_propositions) (t150 ((forall b0 : R, ((t69 b0) -> (@eq R (Rmult (x3 x23 b0) (x3 x17 b0)) (Rmult (x0 x23 b0) (x0 x17 b0))))) :p (@eq R (t215 x17 x23) (t216 x17 x23)) :p no_propositions) (Kernel.sum_congruence x7 (fun b0 : R => (Rmult (x3 x23 b0) (x3 x17 b0))) (fun b0 : R => (Rmult (x0 x23 b0) (x0 x17 b0)))) (fun x25 : R => (fun h26 : (and (natural x25) (Rlt x25 x7)) => (t214 ((@eq R (x3 x23 x25) (x0 x23 x25)) :p (@eq R (t220 x17 x23 x25) (t220 x17 x23 x25)) :p (@eq R (t220 x17 x23 x25) (Rmult (x0 x23 x25) (x3 x17 x25))) :p (@eq R (x3 x17 x25) (x0 x17 x25)) :p (@eq R (t220 x17 x23 x25) (Rmult (x0 x23 x25) (x0 x17 x25))) :p no_propositions) (t221 (t200 :p (@eq R (x3 x23 x25) (x3 x23 x25)) :p (@eq R (x3 x23 x25) (x0 x23 x25)) :p no_propositions) h22 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (x3 x23 x25) (b0 x23 x25))) x3 x0) (equivalent (@eq R (x3 x23 x25) (x3 x23 x25)) True (eq_constant (x3 x23 x25) (x3 x23 x25) t34 (t85 ((x3 x23 x25) :r no_reals))))) (Kernel.leibniz (fun b0 : R => (@eq R (t220 x17 x23 x25) (Rmult b0 (x3 x17 x25)))) (x3 x23 x25) (x0 x23 x25)) (t221 (t200 :p (@eq R (x3 x17 x25) (x3 x17 x25)) :p (@eq R (x3 x17 x25) (x0 x17 x25)) :p no_propositions) h22 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (x3 x17 x25) (b0 x17 x25))) x3 x0) (equivalent (@eq R (x3 x17 x25) (x3 x17 x25)) True (eq_constant (x3 x17 x25) (x3 x17 x25) t34 (t85 ((x3 x17 x25) :r no_reals))))) (Kernel.leibniz (fun b0 : R => (@eq R (t220 x17 x23 x25) (Rmult (x0 x23 x25) b0))) (x3 x17 x25) (x0 x17 x25)) (equivalent (@eq R (t220 x17 x23 x25) (t220 x17 x23 x25)) True (eq_constant (t220 x17 x23 x25) (t220 x17 x23 x25) t34 (t92 ((x3 x23 x25) :r (x3 x17 x25) :r no_reals)))))))) (Kernel.leibniz (fun b0 : R => (@eq R (t218 x17 x23) (Rmult b0 (t217 x23)))) (t215 x17 x23) (t216 x17 x23)) (t150 ((forall b0 : R, ((t69 b0) -> (@eq R (Rmult (x3 x23 b0) (x4 b0)) (Rmult (x0 x23 b0) (x4 b0))))) :p (@eq R (t217 x23) (t219 x23)) :p no_propositions) (Kernel.sum_congruence x7 (fun b0 : R => (Rmult (x3 x23 b0) (x4 b0))) (fun b0 : R => (Rmult (x0 x23 b0) (x4 b0)))) (fun x25 : R => (fun h26 : (and (natural x25) (Rlt x25 x7)) => (t221 ((@eq R (x3 x23 x25) (x0 x23 x25)) :p (@eq R (t222 x23 x25) (t222 x23 x25)) :p (@eq R (t222 x23 x25) (Rmult (x0 x23 x25) (x4 x25))) :p no_propositions) (t221 (t200 :p (@eq R (x3 x23 x25) (x3 x23 x25)) :p (@eq R (x3 x23 x25) (x0 x23 x25)) :p no_propositions) h22 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (x3 x23 x25) (b0 x23 x25))) x3 x0) (equivalent (@eq R (x3 x23 x25) (x3 x23 x25)) True (eq_constant (x3 x23 x25) (x3 x23 x25) t34 (t85 ((x3 x23 x25) :r no_reals))))) (Kernel.leibniz (fun b0 : R => (@eq R (t222 x23 x25) (Rmult b0 (x4 x25)))) (x3 x23 x25) (x0 x23 x25)) (equivalent (@eq R (t222 x23 x25) (t222 x23 x25)) True (eq_constant (t222 x23 x25) (t222 x23 x25) t34 (t92 ((x3 x23 x25) :r (x4 x25) :r no_reals)))))))) (Kernel.leibniz (fun b0 : R => (@eq R (t218 x17 x23) (Rmult (t216 x17 x23) b0))) (t217 x23) (t219 x23)) (equivalent (@eq R (t218 x17 x23) (t218 x17 x23)) True (eq_constant (t218 x17 x23) (t218 x17 x23) t34 (t92 ((t215 x17 x23) :r (t217 x23) :r no_reals))))))) (equivalent (t212 x17) (t207 x17) (inside (R -> Prop) Prop t223 (t224 x17) (t225 x17) (pointwise R Prop (t224 x17) (t225 x17) (fun b0 : R => (inside Prop Prop (fun b1 : Prop => ((and (natural b0) (Rlt b0 x2)) -> b1)) (@eq R (t211 x17 b0) (Rmult (t206 x17 b0) (t4 b0))) (@eq R (sum x7 (t202 x17 b0)) (Rmult (t206 x17 b0) (t4 b0))) (inside R Prop (fun b1 : R => (@eq R b1 (Rmult (sum x7 (fun b2 : R => (Rmult (x0 b0 b2) (x0 x17 b2)))) (sum x7 (fun b2 : R => (Rmult (x0 b0 b2) (x4 b2))))))) (t211 x17 b0) (sum x7 (t202 x17 b0)) (flip R (sum x7 (t202 x17 b0)) (t211 x17 b0) (chain R (sum x7 (t202 x17 b0)) (Rplus t31 (Rmult (t226 x17 b0) (t210 b0))) (t211 x17 b0) (sum_linear x7 (t202 x17 b0) (Plus R (Nothing R) (t226 x17 b0) (t209 b0) ) (fun b1 : R => (t227 ((sum x7 (t201 x17 b1 b0)) :r (t228 x17 b0) :r (x3 b0 b1) :r (x4 b1) :r no_reals) (chain R (sum x7 (t201 x17 b1 b0)) (Rplus t31 (Rmult (Rmult (x3 b0 b1) (x4 b1)) (t228 x17 b0))) (Rmult (Rmult (x3 b0 b1) (x4 b1)) (t228 x17 b0)) (sum_linear x7 (t201 x17 b1 b0) (Plus R (Nothing R) (Rmult (x3 b0 b1) (x4 b1)) (fun b2 : R => (Rmult (x3 x17 b2) (x3 b0 b2))) ) (fun b2 : R => (t229 ((x3 x17 b2) :r (x3 b0 b2) :r (x3 b0 b1) :r (x4 b1) :r no_reals)))) (t230 ((x3 b0 b1) :r (x4 b1) :r (t228 x17 b0) :r no_reals)))))) (t231 ((t226 x17 b0) :r (t210 b0) :r (sum x7 (fun b1 : R => (Rmult (x3 b0 b1) (x3 x17 b1)))) :r no_reals) (inside (R -> R) R t46 (fun b1 : R => (Rmult (x3 x17 b1) (x3 b0 b1))) (fun b1 : R => (Rmult (x3 b0 b1) (x3 x17 b1))) (pointwise R R (fun b1 : R => (Rmult (x3 x17 b1) (x3 b0 b1))) (fun b1 : R => (Rmult (x3 b0 b1) (x3 x17 b1))) (fun b1 : R => (t44 ((x3 x17 b1) :r (x3 b0 b1) :r no_reals)))))))))))))) (equivalent (@eq R (t204 x17) (t170 x17)) (@eq R (t204 x17) (sum x2 (t208 x17))) (inside R Prop (fun b0 : R => (@eq R (t204 x17) b0)) (t170 x17) (sum x2 (t208 x17)) (flip R (sum x2 (t208 x17)) (t170 x17) (chain R (sum x2 (t208 x17)) (sum x2 (t232 x17)) (t170 x17) (inside (R -> R) R t42 (t208 x17) (t232 x17) (pointwise R R (t208 x17) (t232 x17) (fun b0 : R => (t44 ((t206 x17 b0) :r (t4 b0) :r no_reals))))) (chain R (sum x2 (t232 x17)) (sum x7 (t234 x17)) (t170 x17) (chain R (sum x2 (t232 x17)) (sum x2 (t235 x17)) (sum x7 (t234 x17)) (inside (R -> R) R t42 (t232 x17) (t235 x17) (pointwise R R (t232 x17) (t235 x17) (fun x11 : R => (into_sum (Rmult (sum x7 (t43 x11)) (t236 x11 x17)) (t236 x11 x17) x7 (t43 x11) (fun b0 : R => (sum x7 (fun b1 : R => (Rmult (Rmult (Rmult (x0 x11 b0) (x4 b0)) (x0 x11 b1)) (x0 x17 b1))))) (t44 ((sum x7 (t43 x11)) :r (t236 x11 x17) :r no_reals)) (fun x12 : R => (into_sum (Rmult (t236 x11 x17) (Rmult (x0 x11 x12) (x4 x12))) (Rmult (x0 x11 x12) (x4 x12)) x7 (fun b0 : R => (Rmult (x0 x11 b0) (x0 x17 b0))) (fun b0 : R => (Rmult (Rmult (Rmult (x0 x11 x12) (x4 x12)) (x0 x11 b0)) (x0 x17 b0))) (t45 ((t236 x11 x17) :r (x0 x11 x12) :r (x4 x12) :r no_reals)) (fun x16 : R => (t139 ((x0 x11 x12) :r (x4 x12) :r (x0 x11 x16) :r (x0 x17 x16) :r no_reals))))))))) (chain R (sum x2 (t235 x17)) (sum x2 (t238 x17)) (sum x7 (t234 x17)) (inside (R -> R) R t42 (t235 x17) (t238 x17) (pointwise R R (t235 x17) (t238 x17) (fun x11 : R => (sum_swap x7 x7 (fun b0 : R => (fun b1 : R => (Rmult (Rmult (Rmult (x0 x11 b0) (x4 b0)) (x0 x11 b1)) (x0 x17 b1)))))))) (sum_swap x2 x7 (fun b0 : R => (t237 x17 b0))))) (inside (R -> R) R t46 (t234 x17) (t169 x17) (pointwise R R (t234 x17) (t169 x17) (fun b0 : R => (inside (R -> R) R t42 (fun b1 : R => (sum x7 (t233 x17 b1 b0))) (t168 x17 b0) (pointwise R R (fun b1 : R => (sum x7 (t233 x17 b1 b0))) (t168 x17 b0) (fun b1 : R => (inside (R -> R) R t46 (t233 x17 b1 b0) (t167 x17 b1 b0) (pointwise R R (t233 x17 b1 b0) (t167 x17 b1 b0) (fun b2 : R => (t239 ((x0 b1 b2) :r (x4 b2) :r (x0 b1 b0) :r (x0 x17 b0) :r no_reals))))))))))))))))).
Definition t240 := (fun b0 : R => (fun b1 : R => (x6 b0))).
Definition t241 := (@eq (R -> R -> R) x9 t240).
Definition t242 := (x8 t31).
Definition t243 := (@eq (R -> R -> R) t242 x9).
Definition t244 (x17 : R) (b0 : R) := (sum x2 (fun b1 : R => (Rmult (Rmult (x3 x17 b0) (x8 t31 b1 t31)) (x3 b1 b0)))).
Definition t245 (x17 : R) := (fun b0 : R => (t244 x17 b0)).
Definition t246 (x17 : R) := (sum x7 (t245 x17)).
Definition t247 (x17 : R) := (forall b0 : R, ((t69 b0) -> (@eq R (t244 x17 b0) (Rmult (sum x2 (t161 b0)) (x0 x17 b0))))).
Definition t248 (x17 : R) := (fun b0 : R => (Rmult (sum x2 (t161 b0)) (x0 x17 b0))).
Definition t249 (b0 : R) := (fun b1 : R => (Rmult (x8 t31 b1 t31) (x3 b1 b0))).
Definition t250 (x17 : R) (b0 : R) := (Rmult (x3 x17 b0) (sum x2 (t249 b0))).
Definition t251 (x17 : R) := (forall b0 : R, ((t69 b0) -> (@eq R (t250 x17 b0) (Rmult (sum x2 (t161 b0)) (x0 x17 b0))))).
Definition t252 := (by_logic 7 (Imp t16 (Imp t72 (Imp t74 (Imp (Imp (And t74 t67) t213) (Imp t73 (Imp (And (Imp (Atom 6) t213) (Imp t213 (Atom 6))) (Atom 6))))))) ltac:(vm_cast_no_check checked)).
Definition t253 (x20 : R) := (sum x2 (fun b0 : R => (Rmult (x8 t31 b0 t31) (x3 b0 x20)))).
Definition t254 (x17 : R) (x20 : R) := (Rmult (x3 x17 x20) (t253 x20)).
Definition t255 (x29 : R) := (x8 t31 x29 t31).
Definition t256 (x20 : R) (x29 : R) := (Rmult (t255 x29) (x3 x29 x20)).
Definition t257 (x17 : R) := (fun b0 : R => ((t69 b0) -> (@eq R (t250 x17 b0) (Rmult (sum x2 (t161 b0)) (x0 x17 b0))))).
Definition t258 (x17 : R) := (fun b0 : R => ((t69 b0) -> (@eq R (t244 x17 b0) (Rmult (sum x2 (t161 b0)) (x0 x17 b0))))).
Definition t259 := (by_ring (Equal t47 (Add t35 (Mul t25 t36))) ltac:(vm_cast_no_check checked)).
Definition t260 := (by_ring (Given 1 (Mul t28 t23) (Given 2 t28 (Equal t25 t36))) ltac:(vm_cast_no_check checked)).
Definition s8 (x17 : R) (h22 : t200) (h27 : t241) (h28 : t243) : (@eq R (t246 x17) (t166 x17)) := (t205 ((t247 x17) :p (@eq R (t246 x17) (sum x7 (t248 x17))) :p (t251 x17) :p (@eq R (t246 x17) (t166 x17)) :p no_propositions) (Kernel.sum_congruence x7 (t245 x17) (t248 x17)) (fun x20 : R => (fun h21 : (and (natural x20) (Rlt x20 x7)) => (t252 ((@eq R (t253 x20) (t175 x20)) :p (@eq R (t254 x17 x20) (t254 x17 x20)) :p (@eq R (t254 x17 x20) (Rmult (x3 x17 x20) (t175 x20))) :p (@eq R (x3 x17 x20) (x0 x17 x20)) :p (@eq R (t254 x17 x20) (Rmult (x0 x17 x20) (t175 x20))) :p (@eq R (t254 x17 x20) (Rmult (t175 x20) (x0 x17 x20))) :p no_propositions) (t150 ((forall b0 : R, ((and (natural b0) (Rlt b0 x2)) -> (@eq R (Rmult (x8 t31 b0 t31) (x3 b0 x20)) (Rmult (x0 b0 x20) (x6 b0))))) :p (@eq R (t253 x20) (t175 x20)) :p no_propositions) (Kernel.sum_congruence x2 (fun b0 : R => (Rmult (x8 t31 b0 t31) (x3 b0 x20))) (t174 x20)) (fun x29 : R => (fun h30 : (and (natural x29) (Rlt x29 x2)) => (t252 ((@eq R (t255 x29) (x6 x29)) :p (@eq R (t256 x20 x29) (t256 x20 x29)) :p (@eq R (t256 x20 x29) (Rmult (x6 x29) (x3 x29 x20))) :p (@eq R (x3 x29 x20) (x0 x29 x20)) :p (@eq R (t256 x20 x29) (Rmult (x6 x29) (x0 x29 x20))) :p (@eq R (t256 x20 x29) (Rmult (x0 x29 x20) (x6 x29))) :p no_propositions) (t148 ((@eq R (x9 x29 t31) (x6 x29)) :p (@eq R (t255 x29) (x9 x29 t31)) :p (@eq R (t255 x29) (x6 x29)) :p no_propositions) (Kernel.leibniz (fun b0 : R => (@eq R (t255 x29) b0)) (x9 x29 t31) (x6 x29)) (t221 (t241 :p (@eq R (x9 x29 t31) (x9 x29 t31)) :p (@eq R (x9 x29 t31) (x6 x29)) :p no_propositions) h27 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (x9 x29 t31) (b0 x29 t31))) x9 t240) (equivalent (@eq R (x9 x29 t31) (x9 x29 t31)) True (eq_constant (x9 x29 t31) (x9 x29 t31) t34 (t85 ((x9 x29 t31) :r no_reals))))) (t221 (t243 :p (@eq R (t255 x29) (t255 x29)) :p (@eq R (t255 x29) (x9 x29 t31)) :p no_propositions) h28 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (t255 x29) (b0 x29 t31))) t242 x9) (equivalent (@eq R (t255 x29) (t255 x29)) True (eq_constant (t255 x29) (t255 x29) t34 (t85 ((t255 x29) :r no_reals)))))) (Kernel.leibniz (fun b0 : R => (@eq R (t256 x20 x29) (Rmult b0 (x3 x29 x20)))) (t255 x29) (x6 x29)) (t221 (t200 :p (@eq R (x3 x29 x20) (x3 x29 x20)) :p (@eq R (x3 x29 x20) (x0 x29 x20)) :p no_propositions) h22 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (x3 x29 x20) (b0 x29 x20))) x3 x0) (equivalent (@eq R (x3 x29 x20) (x3 x29 x20)) True (eq_constant (x3 x29 x20) (x3 x29 x20) t34 (t85 ((x3 x29 x20) :r no_reals))))) (Kernel.leibniz (fun b0 : R => (@eq R (t256 x20 x29) (Rmult (x6 x29) b0))) (x3 x29 x20) (x0 x29 x20)) (equivalent (@eq R (t256 x20 x29) (t256 x20 x29)) True (eq_constant (t256 x20 x29) (t256 x20 x29) t34 (t92 ((t255 x29) :r (x3 x29 x20) :r no_reals)))) (equivalent (@eq R (t256 x20 x29) (Rmult (x0 x29 x20) (x6 x29))) (@eq R (t256 x20 x29) (Rmult (x6 x29) (x0 x29 x20))) (inside R Prop (fun b0 : R => (@eq R (t256 x20 x29) b0)) (Rmult (x0 x29 x20) (x6 x29)) (Rmult (x6 x29) (x0 x29 x20)) (t44 ((x0 x29 x20) :r (x6 x29) :r no_reals)))))))) (Kernel.leibniz (fun b0 : R => (@eq R (t254 x17 x20) (Rmult (x3 x17 x20) b0))) (t253 x20) (t175 x20)) (t221 (t200 :p (@eq R (x3 x17 x20) (x3 x17 x20)) :p (@eq R (x3 x17 x20) (x0 x17 x20)) :p no_propositions) h22 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (x3 x17 x20) (b0 x17 x20))) x3 x0) (equivalent (@eq R (x3 x17 x20) (x3 x17 x20)) True (eq_constant (x3 x17 x20) (x3 x17 x20) t34 (t85 ((x3 x17 x20) :r no_reals))))) (Kernel.leibniz (fun b0 : R => (@eq R (t254 x17 x20) (Rmult b0 (t175 x20)))) (x3 x17 x20) (x0 x17 x20)) (equivalent (@eq R (t254 x17 x20) (t254 x17 x20)) True (eq_constant (t254 x17 x20) (t254 x17 x20) t34 (t92 ((x3 x17 x20) :r (t253 x20) :r no_reals)))) (equivalent (@eq R (t254 x17 x20) (Rmult (t175 x20) (x0 x17 x20))) (@eq R (t254 x17 x20) (Rmult (x0 x17 x20) (t175 x20))) (inside R Prop (fun b0 : R => (@eq R (t254 x17 x20) b0)) (Rmult (t175 x20) (x0 x17 x20)) (Rmult (x0 x17 x20) (t175 x20)) (t44 ((t175 x20) :r (x0 x17 x20) :r no_reals))))))) (equivalent (t251 x17) (t247 x17) (inside (R -> Prop) Prop t223 (t257 x17) (t258 x17) (pointwise R Prop (t257 x17) (t258 x17) (fun b0 : R => (inside Prop Prop (fun b1 : Prop => ((and (natural b0) (Rlt b0 x7)) -> b1)) (@eq R (t250 x17 b0) (Rmult (sum x2 (t161 b0)) (x0 x17 b0))) (@eq R (t244 x17 b0) (Rmult (sum x2 (t161 b0)) (x0 x17 b0))) (inside R Prop (fun b1 : R => (@eq R b1 (Rmult (sum x2 (fun b2 : R => (Rmult (x0 b2 b0) (x6 b2)))) (x0 x17 b0)))) (t250 x17 b0) (t244 x17 b0) (flip R (t244 x17 b0) (t250 x17 b0) (chain R (t244 x17 b0) (Rplus t31 (t250 x17 b0)) (t250 x17 b0) (sum_linear x2 (fun b1 : R => (Rmult (Rmult (x3 x17 b0) (x8 t31 b1 t31)) (x3 b1 b0))) (Plus R (Nothing R) (x3 x17 b0) (t249 b0) ) (fun b1 : R => (t259 ((x3 x17 b0) :r (x8 t31 b1 t31) :r (x3 b1 b0) :r no_reals)))) (t53 ((x3 x17 b0) :r (sum x2 (t249 b0)) :r no_reals)))))))))) (equivalent (@eq R (t246 x17) (t166 x17)) (@eq R (t246 x17) (sum x7 (t248 x17))) (inside R Prop (fun b0 : R => (@eq R (t246 x17) b0)) (t166 x17) (sum x7 (t248 x17)) (inside (R -> R) R t46 (t165 x17) (t248 x17) (pointwise R R (t165 x17) (t248 x17) (fun b0 : R => (t260 ((sum x2 (t164 x17 b0)) :r (sum x2 (t161 b0)) :r (x0 x17 b0) :r (t10 b0) :r no_reals) (chain R (sum x2 (t164 x17 b0)) (Rplus t31 (Rmult (x0 x17 b0) (t10 b0))) (Rmult (t10 b0) (x0 x17 b0)) (sum_linear x2 (t164 x17 b0) (Plus R (Nothing R) (x0 x17 b0) (t9 b0) ) (fun b1 : R => (t259 ((x0 x17 b0) :r (x6 b1) :r (x0 b1 b0) :r no_reals)))) (t187 ((x0 x17 b0) :r (t10 b0) :r no_reals))) (s5 b0)))))))).
Definition t261 (b2 : R) (b1 : R) (b0 : R) := (fun b3 : R => (Rmult (Rmult (x3 b3 b2) (x8 t31 b3 b1)) (x3 b0 b2))).
Definition t262 (b1 : R) (b0 : R) := (sum x7 (fun b2 : R => (sum x2 (t261 b2 b1 b0)))).
Definition t263 (b3 : R) (b2 : R) (b0 : R) := (fun b4 : R => (Rmult (Rmult (Rmult (x3 b3 b4) (x4 b4)) (x3 b0 b2)) (x3 b3 b2))).
Definition t264 (b0 : R) := (fun b2 : R => (sum x2 (fun b3 : R => (sum x7 (t263 b3 b2 b0))))).
Definition t265 (b0 : R) := (fun b1 : R => (Rplus (Rplus (Rmult t5 (Rmult (Rmult t2 x1) (t262 b1 b0))) (Rmult (Rmult t2 x1) (sum x7 (t264 b0)))) (x8 t31 b0 b1))).
Definition t266 := (Rplus (Rplus x2 t110) t5).
Definition t267 (b2 : R) (b0 : R) := (sum x7 (fun b3 : R => (Rmult (x3 b0 b3) (x3 b2 b3)))).
Definition t268 (b2 : R) := (sum x7 (fun b3 : R => (Rmult (Rmult x1 (x4 b3)) (x3 b2 b3)))).
Definition t269 (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (t267 b2 b0) (Rplus (t268 b2) (Rmult (Rmult x1 t5) (x8 t31 b2 b1))))).
Definition t270 (b0 : R) := (fun b1 : R => (Rplus (x8 t31 b0 b1) (Rmult (sum t266 (t269 b1 b0)) (Rinv t266)))).
Definition t271 := (by_ring (Given 6 (Add (Mul t24 t36) (Mul t21 t28)) (Given 7 t25 (Equal (Add (Add (Mul t24 t47) (Mul t26 t28)) t29) (Add t29 (Mul t125 (Var 7)))))) ltac:(vm_cast_no_check checked)).
Definition t272 (b2 : R) (b0 : R) := (sum x7 (fun b3 : R => (Rmult (x3 b2 b3) (x3 b0 b3)))).
Definition t273 (b0 : R) := (fun b2 : R => (Rmult (t210 b2) (t272 b2 b0))).
Definition t274 (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (t272 b2 b0) (x8 t31 b2 b1))).
Definition t275 := (by_ring (Equal (Add (Add t25 t131) t24) t25) ltac:(vm_cast_no_check checked)).
Definition t276 := (by_ring (Given 1 t125 (Given 2 (Mul t29 t23) (Equal (Mul t25 (Add t21 (Mul (Mul t23 t24) t28))) (Add (Add t35 (Mul t23 (Mul t29 t125))) (Mul (Mul t24 t23) (Mul t125 t28)))))) ltac:(vm_cast_no_check checked)).
Definition t277 := (by_ring (Equal t47 (Add t35 (Mul t25 (Mul t23 t21)))) ltac:(vm_cast_no_check checked)).
Definition t278 := (by_ring (Given 2 t29 (Given 3 t28 (Equal (Add (Add t35 t26) (Mul t84 t23)) t183))) ltac:(vm_cast_no_check checked)).
Definition t279 (b3 : R) (b2 : R) (b0 : R) := (fun b4 : R => (Rmult (Rmult (Rmult (x3 b3 b4) (x4 b4)) (x3 b3 b2)) (x3 b0 b2))).
Definition t280 (b0 : R) := (fun b2 : R => (sum x2 (fun b3 : R => (sum x7 (t279 b3 b2 b0))))).
Definition t281 (b0 : R) := (fun b2 : R => (sum x7 (fun b3 : R => (sum x7 (fun b4 : R => (Rmult (Rmult (Rmult (x3 b2 b3) (x4 b3)) (x3 b2 b4)) (x3 b0 b4))))))).
Definition t282 (x11 : R) := (fun b0 : R => (Rmult (x3 x11 b0) (x4 b0))).
Definition t283 (x11 : R) (b0 : R) := (sum x7 (fun b2 : R => (Rmult (x3 x11 b2) (x3 b0 b2)))).
Definition t284 (b2 : R) (b0 : R) := (fun b3 : R => (sum x7 (fun b4 : R => (Rmult (Rmult (Rmult (x3 b2 b4) (x4 b4)) (x3 b2 b3)) (x3 b0 b3))))).
Definition t285 (b0 : R) := (fun b2 : R => (sum x7 (t284 b2 b0))).
Definition t286 := (by_ring (Equal t104 (Mul (Mul t26 t28) t23)) ltac:(vm_cast_no_check checked)).
Definition t287 (b2 : R) (b1 : R) (b0 : R) := (fun b3 : R => (Rmult (Rmult (x3 b3 b2) (x3 b0 b2)) (x8 t31 b3 b1))).
Definition t288 (b1 : R) (b0 : R) := (fun b2 : R => (sum x7 (fun b3 : R => (Rmult (Rmult (x3 b2 b3) (x3 b0 b3)) (x8 t31 b2 b1))))).
Definition s9 (b0 : R) : (@eq (R -> R) (t265 b0) (t270 b0)) := (pointwise R R (t265 b0) (t270 b0) (fun b1 : R => (t271 (t2 :r x1 :r (t262 b1 b0) :r (sum x7 (t264 b0)) :r (x8 t31 b0 b1) :r (sum t266 (t269 b1 b0)) :r (Rinv t266) :r no_reals) (chain R (sum t266 (t269 b1 b0)) (Rplus (Rplus t31 (Rmult x1 (sum x2 (t273 b0)))) (Rmult (Rmult t5 x1) (sum x2 (t274 b1 b0)))) (Rplus (Rmult t5 (Rmult x1 (t262 b1 b0))) (Rmult x1 (sum x7 (t264 b0)))) (chain R (sum t266 (t269 b1 b0)) (sum x2 (t269 b1 b0)) (Rplus (Rplus t31 (Rmult x1 (sum x2 (t273 b0)))) (Rmult (Rmult t5 x1) (sum x2 (t274 b1 b0)))) (inside R R (fun b2 : R => (sum b2 (fun b3 : R => (Rmult (sum x7 (fun b4 : R => (Rmult (x3 b0 b4) (x3 b3 b4)))) (Rplus (t268 b3) (Rmult (Rmult x1 t5) (x8 t31 b3 b1))))))) t266 x2 (t275 (x2 :r no_reals))) (sum_linear x2 (t269 b1 b0) (Plus R (Plus R (Nothing R) x1 (t273 b0) ) (Rmult t5 x1) (t274 b1 b0) ) (fun b2 : R => (t276 ((t267 b2 b0) :r (t268 b2) :r x1 :r (x8 t31 b2 b1) :r (t210 b2) :r (t272 b2 b0) :r no_reals) (inside (R -> R) R t46 (fun b3 : R => (Rmult (x3 b0 b3) (x3 b2 b3))) (fun b3 : R => (Rmult (x3 b2 b3) (x3 b0 b3))) (pointwise R R (fun b3 : R => (Rmult (x3 b0 b3) (x3 b2 b3))) (fun b3 : R => (Rmult (x3 b2 b3) (x3 b0 b3))) (fun b3 : R => (t44 ((x3 b0 b3) :r (x3 b2 b3) :r no_reals))))) (chain R (t268 b2) (Rplus t31 (Rmult x1 (t210 b2))) (Rmult (t210 b2) x1) (sum_linear x7 (fun b3 : R => (Rmult (Rmult x1 (x4 b3)) (x3 b2 b3))) (Plus R (Nothing R) x1 (t209 b2) ) (fun b3 : R => (t277 (x1 :r (x4 b3) :r (x3 b2 b3) :r no_reals)))) (t187 (x1 :r (t210 b2) :r no_reals))))))) (t278 (x1 :r (sum x2 (t273 b0)) :r (sum x2 (t274 b1 b0)) :r (t262 b1 b0) :r (sum x7 (t264 b0)) :r no_reals) (chain R (sum x2 (t273 b0)) (sum x7 (t280 b0)) (sum x7 (t264 b0)) (chain R (sum x2 (t273 b0)) (sum x2 (t281 b0)) (sum x7 (t280 b0)) (inside (R -> R) R t42 (t273 b0) (t281 b0) (pointwise R R (t273 b0) (t281 b0) (fun x11 : R => (into_sum (Rmult (sum x7 (t282 x11)) (t283 x11 b0)) (t283 x11 b0) x7 (t282 x11) (fun b2 : R => (sum x7 (fun b3 : R => (Rmult (Rmult (Rmult (x3 x11 b2) (x4 b2)) (x3 x11 b3)) (x3 b0 b3))))) (t44 ((sum x7 (t282 x11)) :r (t283 x11 b0) :r no_reals)) (fun x12 : R => (into_sum (Rmult (t283 x11 b0) (Rmult (x3 x11 x12) (x4 x12))) (Rmult (x3 x11 x12) (x4 x12)) x7 (fun b2 : R => (Rmult (x3 x11 b2) (x3 b0 b2))) (fun b2 : R => (Rmult (Rmult (Rmult (x3 x11 x12) (x4 x12)) (x3 x11 b2)) (x3 b0 b2))) (t45 ((t283 x11 b0) :r (x3 x11 x12) :r (x4 x12) :r no_reals)) (fun x16 : R => (t139 ((x3 x11 x12) :r (x4 x12) :r (x3 x11 x16) :r (x3 b0 x16) :r no_reals))))))))) (chain R (sum x2 (t281 b0)) (sum x2 (t285 b0)) (sum x7 (t280 b0)) (inside (R -> R) R t42 (t281 b0) (t285 b0) (pointwise R R (t281 b0) (t285 b0) (fun x11 : R => (sum_swap x7 x7 (fun b2 : R => (fun b3 : R => (Rmult (Rmult (Rmult (x3 x11 b2) (x4 b2)) (x3 x11 b3)) (x3 b0 b3)))))))) (sum_swap x2 x7 (fun b2 : R => (t284 b2 b0))))) (inside (R -> R) R t46 (t280 b0) (t264 b0) (pointwise R R (t280 b0) (t264 b0) (fun b2 : R => (inside (R -> R) R t42 (fun b3 : R => (sum x7 (t279 b3 b2 b0))) (fun b3 : R => (sum x7 (t263 b3 b2 b0))) (pointwise R R (fun b3 : R => (sum x7 (t279 b3 b2 b0))) (fun b3 : R => (sum x7 (t263 b3 b2 b0))) (fun b3 : R => (inside (R -> R) R t46 (t279 b3 b2 b0) (t263 b3 b2 b0) (pointwise R R (t279 b3 b2 b0) (t263 b3 b2 b0) (fun b4 : R => (t286 ((x3 b3 b4) :r (x4 b4) :r (x3 b3 b2) :r (x3 b0 b2) :r no_reals)))))))))))) (chain R (sum x2 (t274 b1 b0)) (sum x7 (fun b2 : R => (sum x2 (t287 b2 b1 b0)))) (t262 b1 b0) (chain R (sum x2 (t274 b1 b0)) (sum x2 (t288 b1 b0)) (sum x7 (fun b2 : R => (sum x2 (t287 b2 b1 b0)))) (inside (R -> R) R t42 (t274 b1 b0) (t288 b1 b0) (pointwise R R (t274 b1 b0) (t288 b1 b0) (fun x11 : R => (into_sum (Rmult (t283 x11 b0) (x8 t31 x11 b1)) (x8 t31 x11 b1) x7 (fun b2 : R => (Rmult (x3 x11 b2) (x3 b0 b2))) (fun b2 : R => (Rmult (Rmult (x3 x11 b2) (x3 b0 b2)) (x8 t31 x11 b1))) (t44 ((t283 x11 b0) :r (x8 t31 x11 b1) :r no_reals)) (fun x12 : R => (t45 ((x8 t31 x11 b1) :r (x3 x11 x12) :r (x3 b0 x12) :r no_reals))))))) (sum_swap x2 x7 (fun b2 : R => (fun b3 : R => (Rmult (Rmult (x3 b2 b3) (x3 b0 b3)) (x8 t31 b2 b1)))))) (inside (R -> R) R t46 (fun b2 : R => (sum x2 (t287 b2 b1 b0))) (fun b2 : R => (sum x2 (t261 b2 b1 b0))) (pointwise R R (fun b2 : R => (sum x2 (t287 b2 b1 b0))) (fun b2 : R => (sum x2 (t261 b2 b1 b0))) (fun b2 : R => (inside (R -> R) R t42 (t287 b2 b1 b0) (t261 b2 b1 b0) (pointwise R R (t287 b2 b1 b0) (t261 b2 b1 b0) (fun b3 : R => (t48 ((x3 b3 b2) :r (x3 b0 b2) :r (x8 t31 b3 b1) :r no_reals))))))))))) (inside R R (fun b0 : R => (Rinv b0)) t266 x2 (t275 (x2 :r no_reals)))))).
Definition t289 (x17 : R) := (x8 t31 x17 t31).
Definition t290 (x17 : R) := (Rplus (Rplus (Rmult (Rmult t2 (t204 x17)) x1) (Rmult t5 (Rmult (Rmult t2 (t246 x17)) x1))) (t289 x17)).
Definition t291 (x17 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (x3 b1 b0) (x8 t31 b1 t31)) (x3 x17 b0))))).
Definition t292 (x17 : R) (b1 : R) (b0 : R) := (sum x7 (fun b2 : R => (Rmult (Rmult (Rmult (x3 b1 b2) (x4 b2)) (x3 x17 b0)) (x3 b1 b0)))).
Definition t293 (x17 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (t292 x17 b1 b0)))).
Definition t294 (x17 : R) := (Rplus (Rplus (Rmult t5 (Rmult (Rmult t2 x1) (sum x7 (t291 x17)))) (Rmult (Rmult t2 x1) (sum x7 (t293 x17)))) (t289 x17)).
Definition t295 := (Add (Add t47 (Mul t24 (Mul t86 t23))) t29).
Definition t296 := (by_ring (Given 6 t28 (Given 7 t21 (Equal t295 (Add (Add (Mul t24 (Mul t27 t125)) (Mul t27 (Var 7))) t29)))) ltac:(vm_cast_no_check checked)).
Definition t297 (x17 : R) := (fun b0 : R => (t250 x17 b0)).
Definition t298 (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (x3 b2 b1) (x3 b2 b0)) (x4 b1))).
Definition t299 (b0 : R) := (fun b1 : R => (sum x2 (t298 b1 b0))).
Definition t300 (x17 : R) := (fun b0 : R => (Rmult (x3 x17 b0) (sum x7 (t299 b0)))).
Definition t301 (b0 : R) := (fun b1 : R => (Rmult (t210 b1) (x3 b1 b0))).
Definition t302 := (by_ring (Given 1 (Mul (Mul t23 t21) t28) (Equal t25 (Add t35 (Mul t21 (Mul t23 t28))))) ltac:(vm_cast_no_check checked)).
Definition t303 := (by_ring (Equal t104 (Add t35 (Mul (Mul t28 t23) t26))) ltac:(vm_cast_no_check checked)).
Definition t304 := (by_ring (Equal (Add t35 t47) (Mul (Mul t23 t21) t25)) ltac:(vm_cast_no_check checked)).
Definition t305 := (by_ring (Given 2 t23 (Equal (Add t35 t26) t27)) ltac:(vm_cast_no_check checked)).
Definition t306 (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (x3 b2 b1) (x4 b1)) (x3 b2 b0))).
Definition t307 (b0 : R) := (fun b1 : R => (sum x2 (t306 b1 b0))).
Definition t308 (b0 : R) := (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (x3 b1 b2) (x4 b2)) (x3 b1 b0))))).
Definition t309 (x17 : R) (b1 : R) (b0 : R) := (fun b2 : R => (Rmult (Rmult (Rmult (x3 x17 b2) (x3 b0 b1)) (x3 b0 b2)) (x4 b1))).
Definition t310 (x17 : R) := (fun b0 : R => (sum x7 (fun b1 : R => (sum x7 (t309 x17 b1 b0))))).
Definition t311 (x17 : R) := (fun b0 : R => (sum x7 (fun b1 : R => (sum x2 (fun b2 : R => (Rmult (Rmult (Rmult (x3 x17 b0) (x3 b2 b1)) (x3 b2 b0)) (x4 b1))))))).
Definition t312 (x11 : R) := (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (x3 b1 b0) (x3 b1 x11)) (x4 b0))))).
Definition t313 (x17 : R) := (fun b0 : R => (sum x7 (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (Rmult (x3 x17 b1) (x3 b0 b2)) (x3 b0 b1)) (x4 b2))))))).
Definition t314 (x17 : R) (b0 : R) := (fun b1 : R => (sum x7 (fun b2 : R => (Rmult (Rmult (Rmult (x3 x17 b0) (x3 b1 b2)) (x3 b1 b0)) (x4 b2))))).
Definition t315 (x17 : R) := (fun b0 : R => (sum x2 (t314 x17 b0))).
Definition t316 := (by_ring (Equal t104 (Mul (Mul t27 t21) t28)) ltac:(vm_cast_no_check checked)).
Definition s10 (x17 : R) : (@eq R (t290 x17) (t294 x17)) := (t296 (t2 :r (t204 x17) :r x1 :r (t246 x17) :r (t289 x17) :r (sum x7 (t291 x17)) :r (sum x7 (t293 x17)) :r no_reals) (chain R (sum x7 (t291 x17)) (sum x7 (t297 x17)) (t246 x17) (inside (R -> R) R t46 (t291 x17) (t297 x17) (pointwise R R (t291 x17) (t297 x17) (fun b0 : R => (chain R (sum x2 (fun b1 : R => (Rmult (Rmult (x3 b1 b0) (x8 t31 b1 t31)) (x3 x17 b0)))) (Rplus t31 (t250 x17 b0)) (t250 x17 b0) (sum_linear x2 (fun b1 : R => (Rmult (Rmult (x3 b1 b0) (x8 t31 b1 t31)) (x3 x17 b0))) (Plus R (Nothing R) (x3 x17 b0) (t249 b0) ) (fun b1 : R => (t52 ((x3 b1 b0) :r (x8 t31 b1 t31) :r (x3 x17 b0) :r no_reals)))) (t53 ((x3 x17 b0) :r (sum x2 (t249 b0)) :r no_reals)))))) (inside (R -> R) R t46 (t297 x17) (t245 x17) (pointwise R R (t297 x17) (t245 x17) (fun x11 : R => (into_sum (Rmult (x3 x17 x11) (sum x2 (fun b0 : R => (Rmult (x8 t31 b0 t31) (x3 b0 x11))))) (x3 x17 x11) x2 (fun b0 : R => (Rmult (x8 t31 b0 t31) (x3 b0 x11))) (fun b0 : R => (Rmult (Rmult (x3 x17 x11) (x8 t31 b0 t31)) (x3 b0 x11))) (same R (Rmult (x3 x17 x11) (sum x2 (fun b0 : R => (Rmult (x8 t31 b0 t31) (x3 b0 x11)))))) (fun x12 : R => (t56 ((x3 x17 x11) :r (x8 t31 x12 t31) :r (x3 x12 x11) :r no_reals)))))))) (chain R (sum x7 (t293 x17)) (sum x7 (t300 x17)) (t204 x17) (inside (R -> R) R t46 (t293 x17) (t300 x17) (pointwise R R (t293 x17) (t300 x17) (fun b0 : R => (chain R (sum x2 (fun b1 : R => (t292 x17 b1 b0))) (Rplus t31 (Rmult (x3 x17 b0) (sum x2 (t301 b0)))) (Rmult (x3 x17 b0) (sum x7 (t299 b0))) (sum_linear x2 (fun b1 : R => (t292 x17 b1 b0)) (Plus R (Nothing R) (x3 x17 b0) (t301 b0) ) (fun b1 : R => (t302 ((t292 x17 b1 b0) :r (x3 x17 b0) :r (t210 b1) :r (x3 b1 b0) :r no_reals) (chain R (t292 x17 b1 b0) (Rplus t31 (Rmult (Rmult (x3 b1 b0) (x3 x17 b0)) (t210 b1))) (Rmult (Rmult (t210 b1) (x3 x17 b0)) (x3 b1 b0)) (sum_linear x7 (fun b2 : R => (Rmult (Rmult (Rmult (x3 b1 b2) (x4 b2)) (x3 x17 b0)) (x3 b1 b0))) (Plus R (Nothing R) (Rmult (x3 b1 b0) (x3 x17 b0)) (t209 b1) ) (fun b2 : R => (t303 ((x3 b1 b2) :r (x4 b2) :r (x3 x17 b0) :r (x3 b1 b0) :r no_reals)))) (t304 ((x3 b1 b0) :r (x3 x17 b0) :r (t210 b1) :r no_reals)))))) (t305 ((x3 x17 b0) :r (sum x2 (t301 b0)) :r (sum x7 (t299 b0)) :r no_reals) (chain R (sum x2 (t301 b0)) (sum x7 (t307 b0)) (sum x7 (t299 b0)) (chain R (sum x2 (t301 b0)) (sum x2 (t308 b0)) (sum x7 (t307 b0)) (inside (R -> R) R t42 (t301 b0) (t308 b0) (pointwise R R (t301 b0) (t308 b0) (fun x11 : R => (into_sum (Rmult (sum x7 (t282 x11)) (x3 x11 b0)) (x3 x11 b0) x7 (t282 x11) (fun b1 : R => (Rmult (Rmult (x3 x11 b1) (x4 b1)) (x3 x11 b0))) (t44 ((sum x7 (t282 x11)) :r (x3 x11 b0) :r no_reals)) (fun x12 : R => (t45 ((x3 x11 b0) :r (x3 x11 x12) :r (x4 x12) :r no_reals))))))) (sum_swap x2 x7 (fun b1 : R => (fun b2 : R => (Rmult (Rmult (x3 b1 b2) (x4 b2)) (x3 b1 b0)))))) (inside (R -> R) R t46 (t307 b0) (t299 b0) (pointwise R R (t307 b0) (t299 b0) (fun b1 : R => (inside (R -> R) R t42 (t306 b1 b0) (t298 b1 b0) (pointwise R R (t306 b1 b0) (t298 b1 b0) (fun b2 : R => (t48 ((x3 b2 b1) :r (x4 b1) :r (x3 b2 b0) :r no_reals)))))))))))))) (chain R (sum x7 (t300 x17)) (sum x2 (t310 x17)) (t204 x17) (chain R (sum x7 (t300 x17)) (sum x7 (t311 x17)) (sum x2 (t310 x17)) (inside (R -> R) R t46 (t300 x17) (t311 x17) (pointwise R R (t300 x17) (t311 x17) (fun x11 : R => (into_sum (Rmult (x3 x17 x11) (sum x7 (t312 x11))) (x3 x17 x11) x7 (t312 x11) (fun b0 : R => (sum x2 (fun b1 : R => (Rmult (Rmult (Rmult (x3 x17 x11) (x3 b1 b0)) (x3 b1 x11)) (x4 b0))))) (same R (Rmult (x3 x17 x11) (sum x7 (t312 x11)))) (fun x12 : R => (into_sum (Rmult (x3 x17 x11) (sum x2 (fun b0 : R => (Rmult (Rmult (x3 b0 x12) (x3 b0 x11)) (x4 x12))))) (x3 x17 x11) x2 (fun b0 : R => (Rmult (Rmult (x3 b0 x12) (x3 b0 x11)) (x4 x12))) (fun b0 : R => (Rmult (Rmult (Rmult (x3 x17 x11) (x3 b0 x12)) (x3 b0 x11)) (x4 x12))) (same R (Rmult (x3 x17 x11) (sum x2 (fun b0 : R => (Rmult (Rmult (x3 b0 x12) (x3 b0 x11)) (x4 x12)))))) (fun x16 : R => (t198 ((x3 x17 x11) :r (x3 x16 x12) :r (x3 x16 x11) :r (x4 x12) :r no_reals))))))))) (chain R (sum x7 (t311 x17)) (sum x2 (t313 x17)) (sum x2 (t310 x17)) (chain R (sum x7 (t311 x17)) (sum x7 (t315 x17)) (sum x2 (t313 x17)) (inside (R -> R) R t46 (t311 x17) (t315 x17) (pointwise R R (t311 x17) (t315 x17) (fun x11 : R => (sum_swap x7 x2 (fun b0 : R => (fun b1 : R => (Rmult (Rmult (Rmult (x3 x17 x11) (x3 b1 b0)) (x3 b1 x11)) (x4 b0)))))))) (sum_swap x7 x2 (fun b0 : R => (t314 x17 b0)))) (inside (R -> R) R t42 (t313 x17) (t310 x17) (pointwise R R (t313 x17) (t310 x17) (fun x16 : R => (sum_swap x7 x7 (fun b0 : R => (fun b1 : R => (Rmult (Rmult (Rmult (x3 x17 b0) (x3 x16 b1)) (x3 x16 b0)) (x4 b1)))))))))) (inside (R -> R) R t42 (t310 x17) (t203 x17) (pointwise R R (t310 x17) (t203 x17) (fun b0 : R => (inside (R -> R) R t46 (fun b1 : R => (sum x7 (t309 x17 b1 b0))) (t202 x17 b0) (pointwise R R (fun b1 : R => (sum x7 (t309 x17 b1 b0))) (t202 x17 b0) (fun b1 : R => (inside (R -> R) R t46 (t309 x17 b1 b0) (t201 x17 b1 b0) (pointwise R R (t309 x17 b1 b0) (t201 x17 b1 b0) (fun b2 : R => (t316 ((x3 x17 b2) :r (x3 b0 b1) :r (x3 b0 b2) :r (x4 b1) :r no_reals)))))))))))))).
Definition t317 := (forall b0 : R, ((natural b0) -> (@eq (R -> R -> R) (x8 (Rplus b0 t110)) (fun b1 : R => (fun b2 : R => (Rplus (x8 b0 b1 b2) (Rmult (sum t266 (fun b3 : R => (Rmult (t267 b3 b1) (Rplus (t268 b3) (Rmult (Rmult x1 t5) (x8 b0 b3 b2)))))) (Rinv t266)))))))).
Definition t318 (x17 : R) := (x8 t110 x17 t31).
Definition t319 (x17 : R) := (sum x7 (fun b0 : R => (Rmult (x0 x17 b0) (Rmult (Rmult t5 x1) (x5 b0))))).
Definition t320 (x17 : R) := (@eq R (t318 x17) (Rplus (x6 x17) (Rmult t5 (t319 x17)))).
Definition t321 (x17 : R) := (@eq R t31 (Rplus (Rplus (Rmult (t163 x17) x1) (x6 x17)) (Rmult t5 (t318 x17)))).
Definition t322 := (by_logic 6 (Imp t16 (Imp t121 (Imp t74 (Imp (Imp (And t74 (And (Imp t17 t67) (Imp t67 t17))) (And (Imp t17 t213) (Imp t213 t17))) (Imp (And (Imp t213 Top) (Imp Top t213)) t73))))) ltac:(vm_cast_no_check checked)).
Definition t323 (x17 : R) := (Rplus (Rplus (Rmult t5 (Rmult (Rmult t2 x1) (t166 x17))) (Rmult (Rmult t2 x1) (t170 x17))) (x6 x17)).
Definition t324 (x17 : R) := (@eq R t31 (Rplus (Rplus (Rmult (t171 x17) x1) (x6 x17)) (Rmult t5 (t323 x17)))).
Definition t325 := (by_logic 9 (Imp t16 (Imp t72 (Imp t74 (Imp (Imp (And t74 t67) t213) (Imp (Atom 6) (Imp (Imp (And (Atom 6) t213) (Atom 7)) (Imp t73 (Imp (And (Imp (Atom 8) (Atom 7)) (Imp (Atom 7) (Atom 8))) (Atom 8))))))))) ltac:(vm_cast_no_check checked)).
Definition t326 (x17 : R) := (Rmult (Rmult t2 (t170 x17)) x1).
Definition t327 (x17 : R) := (@eq R (t290 x17) (Rplus (Rplus (t326 x17) (Rmult t5 (Rmult (Rmult t2 (t166 x17)) x1))) (x6 x17))).
Definition t328 := (by_ring (Equal (Add t295 (Mul t24 t295)) t35) ltac:(vm_cast_no_check checked)).
Definition t329 := (by_ring (Equal (Add (Add (Mul t24 t47) (Mul t26 t28)) t29) (Add (Add (Mul t86 t21) (Mul t24 (Mul t27 t21))) t29)) ltac:(vm_cast_no_check checked)).
Definition t330 := (fun b0 : R => (t265 b0)).
Definition t331 := (@eq (R -> R -> R) (x8 t110) t330).
Definition t332 := (by_logic 4 (Imp t18 (Imp Top (Imp (And (Imp t16 Top) (Imp Top t16)) (Imp (And (Imp t67 t17) (Imp t17 t67)) t67)))) ltac:(vm_cast_no_check checked)).
Definition t333 := (x8 (Rplus t31 t110)).
Definition t334 := (fun b0 : R => (t270 b0)).
Definition t335 := (@eq (R -> R -> R) t333 t334).
Definition t336 := (by_ring (Equal t131 (Add t35 t131)) ltac:(vm_cast_no_check checked)).
Definition t337 := (by_ring (Equal (Add (Add (Add (Mul (Add (Mul t24 t26) t27) t28) t29) (Mul t24 (Add (Add (Mul t24 (Mul t86 t21)) (Mul t86 t23)) t29))) (Mul t24 t35)) t35) ltac:(vm_cast_no_check checked)).
Definition t338 := (by_ring (Given 2 (Mul t24 (Mul t28 t29)) (Equal (Add t33 (Mul t24 t23)) (Mul t131 (Add (Add (Add (Mul t28 t29) t25) (Mul t24 t23)) (Mul t24 t35))))) ltac:(vm_cast_no_check checked)).
Definition t339 := (by_ring (Equal (Mul t25 (Mul (Mul t24 t21) t23)) (Add t35 (Mul (Mul t24 t21) (Mul t23 t25)))) ltac:(vm_cast_no_check checked)).
Definition t340 := (by_ring (Equal (Add t35 (Mul t84 t21)) (Mul t24 (Mul t21 t25))) ltac:(vm_cast_no_check checked)).
Definition s11 (x17 : R) (h10 : t8) (h22 : t200) (h27 : t241) (h28 : t243) (h31 : t317) : (t320 x17) := (t118 ((t321 x17) :p (t320 x17) :p no_propositions) (t120 no_propositions) (t322 ((@eq R (t163 x17) (t171 x17)) :p (t321 x17) :p (@eq R t31 (Rplus (Rplus (Rmult (t171 x17) x1) (x6 x17)) (Rmult t5 (t318 x17)))) :p (@eq R (t318 x17) (t323 x17)) :p (t324 x17) :p no_propositions) (s6 x17 h10) (Kernel.leibniz (fun b0 : R => (and ((t321 x17) -> (@eq R t31 (Rplus (Rplus (Rmult b0 x1) (x6 x17)) (Rmult t5 (t318 x17))))) ((@eq R t31 (Rplus (Rplus (Rmult b0 x1) (x6 x17)) (Rmult t5 (t318 x17)))) -> (t321 x17)))) (t163 x17) (t171 x17)) (t148 ((@eq R (t290 x17) (t323 x17)) :p (@eq R (t318 x17) (t290 x17)) :p (@eq R (t318 x17) (t323 x17)) :p no_propositions) (Kernel.leibniz (fun b0 : R => (@eq R (t318 x17) b0)) (t290 x17) (t323 x17)) (t325 ((@eq R (t204 x17) (t170 x17)) :p (@eq R (t290 x17) (t290 x17)) :p (@eq R (t290 x17) (Rplus (Rplus (t326 x17) (Rmult t5 (Rmult (Rmult t2 (t246 x17)) x1))) (t289 x17))) :p (@eq R (t246 x17) (t166 x17)) :p (@eq R (t290 x17) (Rplus (Rplus (t326 x17) (Rmult t5 (Rmult (Rmult t2 (t166 x17)) x1))) (t289 x17))) :p (@eq R (t289 x17) (x6 x17)) :p (t327 x17) :p (@eq R (t290 x17) (t323 x17)) :p no_propositions) (s7 x17 h22) (Kernel.leibniz (fun b0 : R => (@eq R (t290 x17) (Rplus (Rplus (Rmult (Rmult t2 b0) x1) (Rmult t5 (Rmult (Rmult t2 (t246 x17)) x1))) (t289 x17)))) (t204 x17) (t170 x17)) (s8 x17 h22 h27 h28) (Kernel.leibniz (fun b0 : R => (@eq R (t290 x17) (Rplus (Rplus (t326 x17) (Rmult t5 (Rmult (Rmult t2 b0) x1))) (t289 x17)))) (t246 x17) (t166 x17)) (t148 ((@eq R (x9 x17 t31) (x6 x17)) :p (@eq R (t289 x17) (x9 x17 t31)) :p (@eq R (t289 x17) (x6 x17)) :p no_propositions) (Kernel.leibniz (fun b0 : R => (@eq R (t289 x17) b0)) (x9 x17 t31) (x6 x17)) (t221 (t241 :p (@eq R (x9 x17 t31) (x9 x17 t31)) :p (@eq R (x9 x17 t31) (x6 x17)) :p no_propositions) h27 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (x9 x17 t31) (b0 x17 t31))) x9 t240) (equivalent (@eq R (x9 x17 t31) (x9 x17 t31)) True (eq_constant (x9 x17 t31) (x9 x17 t31) t34 (t85 ((x9 x17 t31) :r no_reals))))) (t221 (t243 :p (@eq R (t289 x17) (t289 x17)) :p (@eq R (t289 x17) (x9 x17 t31)) :p no_propositions) h28 (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (t289 x17) (b0 x17 t31))) t242 x9) (equivalent (@eq R (t289 x17) (t289 x17)) True (eq_constant (t289 x17) (t289 x17) t34 (t85 ((t289 x17) :r no_reals)))))) (Kernel.leibniz (fun b0 : R => (@eq R (t290 x17) (Rplus (Rplus (t326 x17) (Rmult t5 (Rmult (Rmult t2 (t166 x17)) x1))) b0))) (t289 x17) (x6 x17)) (equivalent (@eq R (t290 x17) (t290 x17)) True (eq_constant (t290 x17) (t290 x17) t34 (t328 (t2 :r (t204 x17) :r x1 :r (t246 x17) :r (t289 x17) :r no_reals)))) (equivalent (@eq R (t290 x17) (t323 x17)) (t327 x17) (inside R Prop (fun b0 : R => (@eq R (t290 x17) b0)) (t323 x17) (Rplus (Rplus (t326 x17) (Rmult t5 (Rmult (Rmult t2 (t166 x17)) x1))) (x6 x17)) (t329 (t2 :r x1 :r (t166 x17) :r (t170 x17) :r (x6 x17) :r no_reals))))) (t75 (t331 :p (@eq R (t318 x17) (t318 x17)) :p (@eq R (t318 x17) (t294 x17)) :p (@eq R (t318 x17) (t290 x17)) :p no_propositions) (t332 ((natural t31) :p t335 :p t331 :p no_propositions) ((fun x32 : R => (fun h33 : (natural x32) => (t150 ((natural x32) :p (@eq (R -> R -> R) (x8 (Rplus x32 t110)) (fun b0 : R => (fun b1 : R => (Rplus (x8 x32 b0 b1) (Rmult (sum t266 (fun b2 : R => (Rmult (t267 b2 b0) (Rplus (t268 b2) (Rmult (Rmult x1 t5) (x8 x32 b2 b1)))))) (Rinv t266)))))) :p no_propositions) (h31 x32) h33))) t31) (t120 no_propositions) (equivalent (natural t31) True (natural_number t34)) (equivalent t331 t335 (chain Prop t331 (@eq (R -> R -> R) t333 t330) t335 (inside (R -> R -> R) Prop (fun b0 : (R -> R -> R) => (@eq (R -> R -> R) b0 t330)) (x8 t110) t333 (inside R (R -> R -> R) x8 t110 (Rplus t31 t110) (t336 no_reals))) (inside (R -> R -> R) Prop (fun b0 : (R -> R -> R) => (@eq (R -> R -> R) t333 b0)) t330 t334 (pointwise R (R -> R) t330 t334 (fun b0 : R => (s9 b0))))))) (Kernel.leibniz (fun b0 : (R -> R -> R) => (@eq R (t318 x17) (b0 x17 t31))) (x8 t110) t330) (equivalent (@eq R (t318 x17) (t318 x17)) True (eq_constant (t318 x17) (t318 x17) t34 (t85 ((t318 x17) :r no_reals)))) (equivalent (@eq R (t318 x17) (t290 x17)) (@eq R (t318 x17) (t294 x17)) (inside R Prop (fun b0 : R => (@eq R (t318 x17) b0)) (t290 x17) (t294 x17) (s10 x17))))) (Kernel.leibniz (fun b0 : R => (and ((t321 x17) -> (@eq R t31 (Rplus (Rplus (Rmult (t171 x17) x1) (x6 x17)) (Rmult t5 b0)))) ((@eq R t31 (Rplus (Rplus (Rmult (t171 x17) x1) (x6 x17)) (Rmult t5 b0))) -> (t321 x17)))) (t318 x17) (t323 x17)) (equivalent (t324 x17) True (eq_constant t31 (Rplus (Rplus (Rmult (t171 x17) x1) (x6 x17)) (Rmult t5 (t323 x17))) t34 (t337 (t2 :r (t166 x17) :r (t170 x17) :r x1 :r (x6 x17) :r no_reals))))) (equivalent (t320 x17) (t321 x17) (eq_scaled (t318 x17) (Rplus (x6 x17) (Rmult t5 (t319 x17))) t31 (Rplus (Rplus (Rmult (t163 x17) x1) (x6 x17)) (Rmult t5 (t318 x17))) (Qmake 1 1) checked (t338 ((x6 x17) :r (t319 x17) :r (t318 x17) :r (t163 x17) :r x1 :r no_reals) (chain R (t319 x17) (Rplus t31 (Rmult (Rmult t5 x1) (t163 x17))) (Rmult t5 (Rmult (t163 x17) x1)) (sum_linear x7 (fun b0 : R => (Rmult (x0 x17 b0) (Rmult (Rmult t5 x1) (x5 b0)))) (Plus R (Nothing R) (Rmult t5 x1) (t162 x17) ) (fun b0 : R => (t339 ((x0 x17 b0) :r x1 :r (x5 b0) :r no_reals)))) (t340 (x1 :r (t163 x17) :r no_reals))))))).
Definition t341 := (forall b0 : (R -> R), (has_derivative (fun b1 : R => (Rmult (Rmult (sum x2 (fun b2 : R => (power (Rplus (sum x7 (fun b3 : R => (Rmult (x0 b2 b3) (Rplus (x4 b3) (Rmult b1 (b0 b3)))))) (Rmult t5 (x6 b2))) t0))) t2) t1)) t31 (sum x7 (fun b1 : R => (Rmult (x5 b1) (b0 b1)))))).
Definition t342 := (forall b0 : R, ((and (natural b0) (Rlt b0 (Rplus x2 t110))) -> (@eq R (x8 t110 b0 t31) (Rplus (x6 b0) (Rmult t5 (sum x7 (fun b1 : R => (Rmult (x0 b0 b1) (Rmult (Rmult t5 x1) (x5 b1)))))))))).
Definition t343 := (by_logic 12 (Imp (Imp t16 (Imp t17 (Imp t67 (Imp t74 (Imp t213 (Imp (Atom 6) (Imp (Atom 7) (Imp (Atom 8) (Imp (Atom 9) (And (Atom 10) (Atom 11))))))))))) (Imp (And (Atom 9) (And (Atom 8) (And (Atom 7) (And (Atom 6) (And t213 (And t74 (And t67 (And t17 t16)))))))) (And (Atom 10) (Atom 11)))) ltac:(vm_cast_no_check checked)).
Definition t344 := (by_logic 3 (Imp t16 (Imp t17 (And t16 t17))) ltac:(vm_cast_no_check checked)).
Definition t345 (x13 : (R -> R)) (b0 : R) := (sum x2 (fun b1 : R => (power (Rplus (sum x7 (fun b2 : R => (Rmult (x0 b1 b2) (Rplus (x4 b2) (Rmult b0 (x13 b2)))))) (Rmult t5 (x6 b1))) t0))).
Definition t346 (x13 : (R -> R)) := (fun b0 : R => (Rmult (Rmult (t345 x13 b0) t2) t1)).
Definition t347 := (fun b0 : R => t1).
Definition t348 := (fun b0 : R => t2).
Definition t349 (x13 : (R -> R)) (b0 : R) := (fun b1 : R => (power (Rplus (sum x7 (fun b2 : R => (Rmult (x0 b0 b2) (Rplus (x4 b2) (Rmult b1 (x13 b2)))))) (Rmult t5 (x6 b0))) t0)).
Definition t350 (x13 : (R -> R)) (x17 : R) := (fun b0 : R => (Rmult (Rplus (t144 x13 x17 b0) (Rmult t5 (x6 x17))) (Rplus (t144 x13 x17 b0) (Rmult t5 (x6 x17))))).
Definition t351 (x13 : (R -> R)) (x17 : R) := (Rplus (sum x7 (fun b0 : R => (Rmult (x0 x17 b0) (Rplus (x4 b0) (Rmult t31 (x13 b0)))))) (Rmult t5 (x6 x17))).
Definition t352 (x13 : (R -> R)) (x17 : R) := (Rplus (Rmult (t147 x13 x17) (t351 x13 x17)) (Rmult (t351 x13 x17) (t147 x13 x17))).
Definition t353 (x13 : (R -> R)) (x17 : R) := (fun b0 : R => (power (Rplus (t144 x13 x17 b0) (Rmult t5 (x6 x17))) t0)).
Definition t354 := (by_logic 3 (Imp (Imp (And t16 t16) t17) (Imp t16 t18)) ltac:(vm_cast_no_check checked)).
Definition t355 := (by_ring (Equal (Pow t33 2) (Mul t33 t33)) ltac:(vm_cast_no_check checked)).
Definition t356 := (fun b0 : R => (Rplus (Rmult t31 b0) t2)).
Definition t357 := (fun b0 : R => (Rplus (Rmult t31 b0) t1)).
Definition s12 : ((and t8 (and t200 (and t241 (and t243 (and t317 (and (natural x2) (and (Rle t110 x2) (and (natural x7) (Rle t110 x7))))))))) -> (and t341 t342)) := (t343 ((Rle t110 x7) :p (natural x7) :p (Rle t110 x2) :p (natural x2) :p t317 :p t243 :p t241 :p t200 :p t8 :p t341 :p t342 :p no_propositions) (fun h34 : (Rle t110 x7) => (fun h35 : (natural x7) => (fun h36 : (Rle t110 x2) => (fun h37 : (natural x2) => (fun h31 : t317 => (fun h28 : t243 => (fun h27 : t241 => (fun h22 : t200 => (fun h10 : t8 => (t344 (t341 :p t342 :p no_propositions) (fun x13 : (R -> R) => (t148 ((@eq R (t117 x13) (t58 x13)) :p (has_derivative (t346 x13) t31 (t117 x13)) :p (has_derivative (t346 x13) t31 (t58 x13)) :p no_propositions) (Kernel.leibniz (fun b0 : R => (has_derivative (t346 x13) t31 b0)) (t117 x13) (t58 x13)) (s3 x13 h10) (t148 ((has_derivative (fun b0 : R => (Rmult (t345 x13 b0) t2)) t31 (t116 x13)) :p (has_derivative t347 t31 t31) :p (has_derivative (t346 x13) t31 (t117 x13)) :p no_propositions) (Kernel.derivative_multiply (fun b0 : R => (Rmult (t345 x13 b0) t2)) t347 t31 (t116 x13) t31) (t148 ((has_derivative (fun b0 : R => (t345 x13 b0)) t31 (t114 x13)) :p (has_derivative t348 t31 t31) :p (has_derivative (fun b0 : R => (Rmult (t345 x13 b0) t2)) t31 (t116 x13)) :p no_propositions) (Kernel.derivative_multiply (fun b0 : R => (t345 x13 b0)) t348 t31 (t114 x13) t31) (t150 ((forall b0 : R, ((and (natural b0) (Rlt b0 x2)) -> (has_derivative (t349 x13 b0) t31 (t113 x13 b0)))) :p (has_derivative (fun b0 : R => (t345 x13 b0)) t31 (t114 x13)) :p no_propositions) (Kernel.derivative_sum x2 (fun b0 : R => (t349 x13 b0)) t31 (fun b0 : R => (t113 x13 b0))) (fun x17 : R => (fun h38 : (and (natural x17) (Rlt x17 x2)) => (t19 ((has_derivative (t350 x13 x17) t31 (t352 x13 x17)) :p (has_derivative (t353 x13 x17) t31 (t352 x13 x17)) :p no_propositions) (t354 ((has_derivative (t145 x13 x17) t31 (t147 x13 x17)) :p (has_derivative (t350 x13 x17) t31 (t352 x13 x17)) :p no_propositions) (Kernel.derivative_multiply (t145 x13 x17) (t145 x13 x17) t31 (t147 x13 x17) (t147 x13 x17)) (s4 x13 x17) (s4 x13 x17)) (equivalent (has_derivative (t353 x13 x17) t31 (t352 x13 x17)) (has_derivative (t350 x13 x17) t31 (t352 x13 x17)) (inside (R -> R) Prop (fun b0 : (R -> R) => (has_derivative b0 t31 (t352 x13 x17))) (t353 x13 x17) (t350 x13 x17) (pointwise R R (t353 x13 x17) (t350 x13 x17) (fun b0 : R => (t355 ((t144 x13 x17 b0) :r (x6 x17) :r no_reals)))))))))) (t19 ((has_derivative t356 t31 t31) :p (has_derivative t348 t31 t31) :p no_propositions) (Kernel.derivative_affine t31 t2 t31) (equivalent (has_derivative t348 t31 t31) (has_derivative t356 t31 t31) (inside (R -> R) Prop t152 t348 t356 (pointwise R R t348 t356 (fun b0 : R => (t153 (t2 :r b0 :r no_reals)))))))) (t19 ((has_derivative t357 t31 t31) :p (has_derivative t347 t31 t31) :p no_propositions) (Kernel.derivative_affine t31 t1 t31) (equivalent (has_derivative t347 t31 t31) (has_derivative t357 t31 t31) (inside (R -> R) Prop t152 t347 t357 (pointwise R R t347 t357 (fun b0 : R => (t153 (t1 :r b0 :r no_reals)))))))))) (fun x17 : R => (fun h39 : (and (natural x17) (Rlt x17 (Rplus x2 t110))) => (s11 x17 h10 h22 h27 h28 h31)))))))))))))).
End Steps.
Definition holds (x2 : R) (x7 : R) (x1 : R) (x4 : (R -> R)) (x0 : (R -> R -> R)) (x6 : (R -> R)) (x5 : (R -> R)) (x3 : (R -> R -> R)) (x9 : (R -> R -> R)) (x8 : (R -> R -> R -> R)) := (s12 x0 x1 x2 x3 x4 x5 x6 x7 x8 x9).
End Proof_of_attention_is_a_gradient_step.

Theorem theorem : statement.
Proof.
  unfold statement. as_in_kernel. intros x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 h0 h1 h2 h3 h4 h5 h6 h7 h8.
  exact (Proof_of_attention_is_a_gradient_step.holds x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 (conj h0 (conj h1 (conj h2 (conj h3 (conj h4 (conj h5 (conj h6 (conj h7 h8))))))))).
Qed.

Print Assumptions theorem.
