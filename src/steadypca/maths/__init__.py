"""Functions of matrices and spectra. Nothing here sees a row of data."""
