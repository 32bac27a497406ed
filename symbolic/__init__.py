"""State and derive: the lemma language, its tactics, the constructions and the lemmas. Untrusted."""

# Every lemma may draw on the library, whatever else was imported before it.
from symbolic import library as library
