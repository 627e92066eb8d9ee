"""From files to a vocabulary and, for each fold, a stream of word ids."""
