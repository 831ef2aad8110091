"""The scikit-learn classes. They check input, choose a space and name the results."""
