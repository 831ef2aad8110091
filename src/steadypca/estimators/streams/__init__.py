"""`partial_fit`: rows in batches, in bounded memory."""
