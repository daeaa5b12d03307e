"""An evaluation's headline figures, in words."""

from newkind.evaluation.metrics import Evaluation


def headlines(evaluation: Evaluation) -> list[tuple[str, str]]:
    """(name, value) of each figure that the rows can give."""
    figures = [
        ("Accuracy, unknown included", evaluation.accuracy, ".1%"),
        ("Accuracy of best, on known rows", evaluation.best_accuracy, ".1%"),
        ("Known rows rejected", evaluation.known_rejected, ".1%"),
        ("Macro-F1", evaluation.macro_f1, ".1%"),
        ("F1, known classes", evaluation.known_f1, ".1%"),
        ("F1, unknown", evaluation.unknown_f1, ".1%"),
        ("AUROC, known against unknown", evaluation.auroc, ".3f"),
        ("MCC, known against unknown", evaluation.mcc, ".3f"),
        ("Calibration error", evaluation.calibration_error, ".3f"),
    ]
    return [(name, format(value, spec)) for name, value, spec in figures if value is not None]
