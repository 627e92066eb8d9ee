"""The ids that are not words."""

START_ID = 0
END_ID = 1
FIRST_WORD_ID = 2
