"""Tables as people save them: one reader for all, and writers for results."""
