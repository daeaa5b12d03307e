"""The paper's six ways to name a group, and the default one."""

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import GaussianNB

from benchmarks.opencml import published
from benchmarks.opencml.grouping import pool_of, proposals_for
from benchmarks.opencml.study import Lines, Study
from benchmarks.protocols.names import classes_named
from newkind import encoders
from newkind.discovery.naming.phrases import MOST_WORDS
from newkind.items.labels import spoken

Groups = Sequence[Sequence[str]]
"""Each group's texts, most typical first."""

KEA_CLASSES = 30


def naming(study: Study) -> Lines:
    """BIRCH groups the last round's classes. Each group's rows get the class its name leads to."""
    yield {"naming": "published"}, {"accuracy": published.SINGLERANK_ACCURACY[study.data.name]}
    rows = pool_of(study, len(study.rounds[-1]))
    names = {}
    for choice in ("singlerank", "meaning"):
        proposals = proposals_for(study, rows, grouping="birch", naming=choice)
        names[choice] = [proposal.name for proposal in proposals]
    groups = [proposal.items for proposal in proposals]
    names |= {title: peer(groups, study) for title, peer in PEERS.items()}

    truth = dict(zip(rows.items, rows.labels, strict=True))
    truths = [truth[item] for group in groups for item in group]
    given = {title: classes_named(some, study.data.train.classes) for title, some in names.items()}
    given["the best possible"] = [Counter(map(truth.get, g)).most_common(1)[0][0] for g in groups]
    for title, classes in given.items():
        labels = np.repeat(classes, [len(group) for group in groups])
        figures = {
            "accuracy": metrics.accuracy_score(truths, labels),
            "adjusted Rand": metrics.adjusted_rand_score(truths, labels),
            "NMI": metrics.normalized_mutual_info_score(truths, labels),
            "Fowlkes-Mallows": metrics.fowlkes_mallows_score(truths, labels),
            "F1": metrics.f1_score(truths, labels, labels=sorted(set(truths)), average="macro"),
        }
        yield {"naming": title}, {key: 100 * value for key, value in figures.items()}


def tf_idf(groups: Groups, study: Study) -> list[str]:
    weights, phrases = _weighed(groups)
    return phrases[weights.argmax(axis=1)].tolist()


def text_rank(groups: Groups, study: Study) -> list[str]:
    from summa.keywords import keywords

    ranked = [keywords(_document(group), split=True) for group in groups]
    return [" ".join(some[0].split()[:MOST_WORDS]) if some else "" for some in ranked]


def yake(groups: Groups, study: Study) -> list[str]:
    from yake import KeywordExtractor

    extractor = KeywordExtractor(n=MOST_WORDS, top=1)
    return [extractor.extract_keywords(_document(group))[0][0] for group in groups]


def key_bert(groups: Groups, study: Study) -> list[str]:
    from keybert import KeyBERT
    from keybert.backend import BaseEmbedder

    class SameEncoder(BaseEmbedder):
        def embed(self, documents: Sequence[str], verbose: bool = False) -> np.ndarray:
            return encoders.load(study.encoder).encode(list(documents))

    extractor = KeyBERT(SameEncoder())
    return [
        extractor.extract_keywords(_document(group), vectorizer=_phrases(max_features=300))[0][0]
        for group in groups
    ]


def kea(groups: Groups, study: Study) -> list[str]:
    """Witten et al. 1999: naive Bayes on a phrase's TF-IDF and first place. No package has it.

    It learns from the classes that no round has, with any part of a class's name as a keyphrase.
    """
    others = study.data.known(1, study.seed)[len(study.rounds[-1]) :][:KEA_CLASSES]
    lessons = _kea_features([study.data.train.of([label]).items[:100] for label in others])
    keys = [
        set(phrase.split()) <= set(spoken(label).lower().split())
        for label, (phrases, _) in zip(others, lessons, strict=True)
        for phrase in phrases
    ]
    bayes = GaussianNB().fit(np.concatenate([features for _, features in lessons]), keys)
    return [
        phrases[(bayes.predict_joint_log_proba(features) @ [-1, 1]).argmax()]
        for phrases, features in _kea_features(groups)
    ]


def _kea_features(groups: Groups) -> list[tuple[np.ndarray, np.ndarray]]:
    weights, phrases = _weighed(groups)
    analyse, found = _phrases().build_analyzer(), []
    for group, row in zip(groups, weights, strict=True):
        firsts = {}
        for place, text in enumerate(group):
            firsts = dict.fromkeys(analyse(text), place / len(group)) | firsts
        used = phrases[row > 0]
        found.append((used, np.column_stack([row[row > 0], [firsts[one] for one in used]])))
    return found


def _weighed(groups: Groups) -> tuple[np.ndarray, np.ndarray]:
    """The TF-IDF of each phrase in each group, and the phrases. None spans two texts."""
    analyse = _phrases().build_analyzer()
    vectorizer = TfidfVectorizer(analyzer=lambda texts: [p for t in texts for p in analyse(t)])
    return vectorizer.fit_transform(groups).toarray(), vectorizer.get_feature_names_out()


def _phrases(**options: int) -> TfidfVectorizer:
    return TfidfVectorizer(ngram_range=(1, MOST_WORDS), stop_words="english", **options)


def _document(texts: Sequence[str]) -> str:
    return ". ".join(text.rstrip(".?! ") for text in texts)


PEERS = {"TF-IDF": tf_idf, "TextRank": text_rank, "Kea": kea, "KeyBERT": key_bert}
if find_spec("yake"):  # under the LGPL, so no extra brings it
    PEERS["YAKE"] = yake
