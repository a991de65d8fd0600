"""What a scikit-learn user would write in place of the command. Each step imports what it needs.

python script.py train DATA MODEL EPOCHS HIDDEN | predict DATA MODEL OUT | evaluate DATA MODEL
"""

import json
import sys

import joblib
import numpy as np


def read(path):
    if path.endswith(".npz"):
        with np.load(path) as file:
            return file["X"], file["y"]
    import pandas as pd

    frame = pd.read_csv(path)
    return frame.drop(columns="outcome"), frame["outcome"]


def train(X, y, path, epochs, hidden):
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    inputs = StandardScaler()
    if not isinstance(X, np.ndarray):
        from sklearn.compose import make_column_selector, make_column_transformer
        from sklearn.impute import SimpleImputer

        inputs = make_column_transformer(
            (make_pipeline(SimpleImputer(), inputs), make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(handle_unknown="ignore"),
        )
    network = MLPClassifier(json.loads(f"[{hidden}]"), max_iter=int(epochs), random_state=0)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
    model = make_pipeline(inputs, network).fit(X, y)
    joblib.dump(model, path)
    score(model, X_test, y_test)


def predict(X, y, path, out):
    import pandas as pd

    model = joblib.load(path)
    chances = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    chances.insert(0, "prediction", model.classes_[chances.to_numpy().argmax(axis=1)])
    chances.to_csv(out, index=False)


def evaluate(X, y, path):
    score(joblib.load(path), X, y)


def score(model, X, y):
    from sklearn.metrics import log_loss

    chances = model.predict_proba(X)
    accuracy = np.mean(model.classes_[chances.argmax(axis=1)] == y)
    print(json.dumps({"metrics": {"accuracy": accuracy, "log_loss": log_loss(y, chances)}}))


if __name__ == "__main__":
    step, data, *others = sys.argv[1:]
    {"train": train, "predict": predict, "evaluate": evaluate}[step](*read(data), *others)
