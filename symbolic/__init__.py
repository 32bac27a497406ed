"""State and derive: the lemma language, its tactics, the constructions and the lemmas. Untrusted."""

# The library enters its lemmas in the tactics' index, so a verdict never depends on what else was imported.
from symbolic import library as library
