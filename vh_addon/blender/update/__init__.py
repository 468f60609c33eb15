"""`--update`: a three-way merge of a set's file into a baked file, which holds hashes of the set as it came."""
