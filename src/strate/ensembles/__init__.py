"""The ensemble of small networks that learns a raw table, and its recipe.

The table estimators and the command both stand on it. It does not import scikit-learn, which
takes longer to load than a small table takes to learn.
"""
