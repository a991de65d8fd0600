"""The table estimators beside boosted trees and scikit-learn's MLP."""
