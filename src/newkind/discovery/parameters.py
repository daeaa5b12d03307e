"""The tuned numbers of discovery. `python -m benchmarks.constants` shows what each is worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """Sizes that only bound time or memory stand beside the code that they bound."""

    # Floods: texts that fill in one template.
    least_flood: int = 8  # texts, if they differ only in numbers
    flood_growth: float = 3.0  # times as many for each other word that they fill in
    name_weight: float = 0.2  # a word with a capital counts as this much of one
    most_filled: float = 5.0  # words in one copy
    least_template_share: float = 0.55  # of a copy's words are the template's
    least_copy_share: float = 0.8  # of the texts that hold the template are copies of it

    # The examples that are grouped with the pool. Many would outweigh a small pool.
    least_examples: int = 16  # of a class
    most_examples: int = 40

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
    novel_unknown_share: float = 0.4  # of a novel item's neighbours are unknown, at least
    novel_example_ratio: float = 0.5  # of the usual share of them are examples, at most
    least_novel_share: float = 0.15  # of a known class's group must be novel to be a new class
    least_unknown_share: float = 0.15  # of a new class's items are unknown

    # Classes with few examples or none.
    small_class: int = 5  # examples, at most
    rare_share: float = 0.1  # of the mean class's size; below it, only a described class is small
    claim_ratio: float = 0.5  # of a class's highest mean score in any group claims a group for it
    most_claimed_unknown: float = 0.9  # of a claimed group's items are unknown
    anchor_weight: float = 1  # of a class's names and examples, beside its items' centre
    temperature: float = 0.05  # of the softmax over an item's cosines to the centres
    balance: float = 0.2  # 1 would give each centre as many items

    # With several labels: what is left of each item once its known classes are taken out.
    residual_ngram_weight: float = 1.0
    residual_ridge: float = 3.0
    residual_reach: float = 0.33  # a member's least cosine to its group's direction
    residual_example_ratio: float = 0.1  # of the usual share of a group are examples, at most
    residual_chance: float = 0.05  # that it has so few by luck, at most

    # Outliers and loose groups. Cohesion is the mean cosine between members.
    outlier_ratio: float = 0.4  # of a typical member's similarity to its group
    least_cohesion: float = 0.1
    chance_cohesion: float = 0.4  # more is needed, over the root of the group's size
    broad_cohesion: float = 0.02  # is enough for a very large group, which may be a broad topic

    # Groups that were dismissed before.
    heart_quantile: float = 0.25  # an item as similar to a group as this member is at its heart
    least_mixing: float = 0.45  # of the group's share among their neighbours, were they one topic
    dismissed_score: float = 0.4  # for "no class" marks an item, where no example is kept

    # The cosine at which two groups are merged.
    merge_cosine: float = 0.6
    merge_cosine_step: float = 0.04  # more for each doubling of the classes
    merge_quantile: float = 0.9  # of the cosines from each known class to its nearest

    # A name's similarity to its own group has a weight of one.
    rival_weight: float = 0.5  # of its similarity to the nearest other group or class
    usage_weight: float = 0.1  # of the root of the share of the group's texts that use it

    # Questions.
    candidates_a_question: int = 12
    question_ngram_weight: float = 0.5  # in the similarity of two candidates


PARAMETERS = Parameters()
