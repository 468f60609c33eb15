"""`--update`: a three-way merge of a set's file into a baked file."""
