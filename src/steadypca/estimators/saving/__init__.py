"""Fitted models in files, without pickle. docs/model-files.md describes the format."""

import os


class Saving:
    """The `save` method of the estimators."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to exactly `path`, whole or not at all, for `steadypca.load`.

        The file is an .npz without pickle, which every later release will read. `row_weights_` is
        left out. A kernel that is a Python function must be passed to `load` again, and a ramp's
        function comes back as straight lines through its values at the fitted variances.
        """
        from steadypca.estimators.saving.files import save  # Its table imports every estimator.

        save(self, path)
