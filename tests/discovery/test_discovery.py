import re
from collections import Counter

import pytest

from newkind import InputError, Model, encoders
from newkind.discovery.naming.phrases import phrases

UNSEEN = {"cancel_subscription", "discount_code", "invoice_request"}


def filled(template, fillings):
    return [template.format(filling) for filling in fillings.split()]


JAPANESE = [
    *filled("カードを{}", "紛失しました なくしました 落としました 紛失した 紛失です 失くした"),
    *filled("{}の天気を教えて", "明日 今日 週末 東京 来週 大阪"),
]
CHINESE = [
    *filled("我的银行卡{}", "丢了怎么办 昨天丢了 找不到了 丢了请帮我挂失 好像丢了 在路上丢了"),
    *filled("请问{}的天气怎么样", "明天 今天 周末 北京 下周 上海"),
]


def commonest(proposal, sample):
    [(label, count)] = Counter(sample.truth[item] for item in proposal.items).most_common(1)
    return label, count / proposal.size


def test_the_unseen_classes_are_found_pure_and_named(proposals, sample, model):
    new = [proposal for proposal in proposals if proposal.new]
    assert {commonest(proposal, sample)[0] for proposal in new} == UNSEEN
    assert min(commonest(proposal, sample)[1] for proposal in new) > 0.85
    assert [p.size for p in proposals] == sorted((p.size for p in proposals), reverse=True)
    assert {"subscription", "code", "invoice"} <= {word for p in new for word in p.name.split("_")}
    assert len({p.name for p in new} | set(model.classes)) == len(new) + len(model.classes)
    assert all(p.keywords and len(p.name.split("_")) <= 4 for p in new)


def test_one_off_items_stay_out_of_proposals(proposals, sample):
    assert [item for p in proposals for item in p.items if sample.truth[item] == "other"] == []


def test_a_pool_of_one_offs_gives_no_proposal(model, sample):
    model.collect([item for item in sample.traffic if sample.truth[item] == "other"])
    assert model.discover() == []


def test_discovery_needs_no_class(sample):
    model = Model()
    assert all(answer.best is None for answer in model.collect(list(sample.truth)))
    proposals = model.discover()
    assert len({commonest(proposal, sample)[0] for proposal in proposals}) >= 8
    assert len(proposals) <= 12
    model.accept([proposal.id for proposal in proposals])
    assert model.classes == sorted(proposal.name for proposal in proposals)


@pytest.mark.parametrize("known", [True, False])
def test_a_pool_of_a_single_class_is_a_single_proposal(model, sample, known):
    model = model if known else Model()
    model.collect([item for item, label in sample.truth.items() if label == "discount_code"])
    [proposal] = model.discover()
    assert proposal.size >= 25


def test_granularity_gives_finer_and_coarser_groups(sample):
    model = Model()
    model.collect(list(sample.truth))
    coarse, usual, fine = (len(model.discover(granularity=level)) for level in (0.5, 1, 2))
    assert coarse < usual < fine
    with pytest.raises(InputError, match="granularity"):
        model.discover(granularity=0)


def test_new_wordings_of_a_known_class_suggest_that_class(model, sample):
    model.set_reject_share(0.6)
    model.collect([item for item, label in sample.truth.items() if label in model.classes])
    proposals = model.discover()
    assert proposals
    assert all(not p.new and p.name == commonest(p, sample)[0] for p in proposals)


def test_what_was_dismissed_is_not_proposed_again(model, proposals, sample):
    model.dismiss([p.id for p in proposals if commonest(p, sample)[0] == "discount_code"])
    model.collect(sample.test)
    found = {commonest(proposal, sample)[0] for proposal in model.discover() if proposal.new}
    assert found == UNSEEN - {"discount_code"}


@pytest.mark.parametrize("texts", [JAPANESE, CHINESE], ids=["japanese", "chinese"])
def test_names_are_short_and_in_the_items_script(texts):
    model = Model()
    model.collect(texts)
    proposals = model.discover()
    assert model.encoder == encoders.MULTILINGUAL
    assert len(proposals) == 2
    for proposal in proposals:
        for phrase in (proposal.name, *proposal.keywords):
            assert re.fullmatch(r"[\u3040-\u9fff]{2,8}", phrase)
            assert any(phrase in item for item in proposal.items)


def test_phrases_skip_filler_and_keep_negation():
    lost, broken, hindi = phrases(["I lost my card", "My card doesn’t work", "मेरा कार्ड खो गया"])
    assert lost == {"lost", "card", "lost card"}
    assert "card not work" in broken
    assert "मेरा कार्ड" in hindi


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["請求書が届きません", "カードを間違って捨てた"], {"請求", "請求書", "カード"}),
        (["请问怎么取消订单", "我的发票"], {"取消", "订单", "取消订单", "发票"}),
        (
            ["ลืมรหัสผ่าน", "ขอรหัสผ่านหน่อย", "รหัสผ่านของฉัน"],
            {"ลืม", "รหัสผ่าน", "ลืมรหัสผ่าน"},
        ),
    ],
)
def test_phrases_are_whole_words_in_scripts_without_spaces(texts, expected):
    assert set().union(*phrases(texts)) == expected


def test_phrases_leave_out_a_form_and_links_unless_the_form_is_all():
    form = (
        "Type: Bug. Do you want to request a feature or report a defect? Please search the"
        " existing issues before you write, and say which versions of the library are affected."
    )
    own = [
        "printer jams whenever thick paper goes through",
        "scanner leaves grey stripes across every page",
        "toner light stays red despite fresh cartridges",
    ]
    assert list(phrases([f"{form} https://example.com/a {text}" for text in own])) == list(
        phrases(own)
    )
    assert all("feature" in some for some in phrases([f"{form} Ticket {n} is open" for n in "123"]))
