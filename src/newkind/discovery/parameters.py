"""The tuned numbers of discovery. `python -m benchmarks.constants` shows what each is worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """Sizes that only bound time or memory stand beside the code that they bound."""

    # The space in which items are grouped. Meaning has a weight of one.
    score_weight: float = 0.7
    ngram_weight: float = 0.5
    most_topics: int = 128
    most_whitening: float = 0.5  # 1 would make the spread within classes a sphere
    most_neighbours: int = 15

    # The rating of a cut of the tree. The points' silhouette has a weight of one.
    smoothed_weight: float = 0.3  # of the smoothed points' silhouette
    agreement_weight: float = 0.2  # of the agreement with the known classes
    count_penalty: float = 0.07  # the rating is divided by the group count to this power

    # Known class or new one.
    class_share: float = 0.4  # of a class's examples, in one group, make it that class's group
    group_share: float = 0.25  # of a group suffices too
    novel_unknown_share: float = 0.4  # of a novel item's neighbours are unknown, at least
    novel_example_ratio: float = 0.5  # of the usual share of them are examples, at most
    least_novel_share: float = 0.15  # of a known class's group must be novel to be a new class
    least_unknown_share: float = 0.15  # of a new class's items are unknown

    # Outliers and loose groups. Cohesion is the mean cosine between members.
    outlier_ratio: float = 0.4  # of a typical member's similarity to its group
    least_cohesion: float = 0.1
    chance_cohesion: float = 0.4  # more is needed, over the root of the group's size
    broad_cohesion: float = 0.02  # is enough for a very large group, which may be a broad topic

    # The cosine at which two groups are merged.
    merge_cosine: float = 0.6
    merge_cosine_step: float = 0.04  # more for each doubling of the classes
    merge_quantile: float = 0.9  # of the cosines from each known class to its nearest

    # A name's similarity to its own group has a weight of one.
    rival_weight: float = 0.5  # of its similarity to the nearest other group or class
    usage_weight: float = 0.1  # of the root of the share of the group's texts that use it


PARAMETERS = Parameters()
