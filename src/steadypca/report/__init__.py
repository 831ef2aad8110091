"""What a fit found: a record for programs, words for people, and tables for files."""
