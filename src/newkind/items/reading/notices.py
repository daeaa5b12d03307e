"""What mail systems and lawyers add: disclaimers, warnings and footers."""

import re
from itertools import groupby

from newkind.items.reading.markup import CODE

_MAIL = r"(?:e-?mail|message|communication|transmission)"
# Any one of these may be a customer's own words, so a notice must have two.
_PHRASES = re.compile(
    r"\b(?:(?<![^[])(?:confidentiality|disclaimer|legal notice|caution|external\b|important notice)"
    # Disclaimers
    rf"|this (?:electronic )?{_MAIL},? \(?(?:and|including|together with) (?:any|all|its|the)"
    rf"|(?:contained in|contents? of|information in) this {_MAIL}"
    r"|(?:is|are|be|contains?|strictly|and|or) (?:legally )?(?:confidential|privileged|proprietary)"
    r"|intended (?:solely|only|exclusively|recipient|addressee|for the)|named (?:addressee|recip)"
    r"|(?:received?|got) (?:this|it)\b[^.]{0,30}(?:in error|by mistake)|if you are not the"
    r"|(?:notify|inform|contact|advise|tell) the sender|(?:delete|destroy) (?:it|this|all|the orig)"
    r"|(?:is|are|strictly) (?:prohibited|forbidden|unlawful)|unauthori[sz]ed (?:use|review|disclos)"
    r"|dissemination|disclosure,|(?:no|any) (?:liability|responsibility)"
    r"|(?:views|opinions) (?:expressed|presented)|not necessarily (?:represent|reflect|those)"
    rf"|{_MAIL} (?:has been|was|is) (?:scanned|checked|swept)|(?:for|of|from) viruses|virus-free"
    r"|registered (?:in|office|number|address)|(?:company|vat) (?:no|number|reg)|regulated by"
    r"|all rights reserved|privacy (?:policy|notice|statement)|may be (?:monitored|recorded)"
    r"|(?:forms?|constitutes?) (?:part of )?an? (?:contract|offer)|be intercepted|may monitor"
    r"|accepts? (?:liability|responsibility)|errors or omissions|cannot be guaranteed|binding agree"
    # Warnings and footers
    r"|outside (?:of )?(?:your|the|our) (?:organi|company)|links (?:and|or) (?:open )?attachments"
    r"|(?:careful|caution) (?:with|when|before) (?:link|attach|click|open)"
    rf"|(?:originated|came|was sent) from (?:outside|an external)|external (?:sender|{_MAIL})"
    r"|(?:do not|don't|before you) (?:click|open)|open(?:ing)? attachments|content is safe"
    r"|(?:recogni[sz]e|trust|know) the sender|(?:consider|think (?:of|about)) the environment"
    r"|before (?:you )?print|to unsubscribe|you (?:are receiving|received) this"
    r"|(?:manage|update) your \w* ?preferences|do not reply|automatically generated"
    # German, French and Spanish
    r"|vertrauliche|rechtlich geschützte|richtige adressat|irrtümlich erhalten|den absender"
    r"|nicht gestattet|sitz der gesellschaft|amtsgericht|geschäftsführer:"
    r"|confidentiel|reçu ce \w+ par erreur|l'expéditeur|ses destinataires|est interdite"
    r"|confidencial|su destinatario|(?:mensaje|correo) por error|al remitente|prohibida)"
)
# Wording that is not listed shows by what it is about: the mail itself, and law or danger.
_ITSELF = re.compile(rf"\b(?:this|our|its|all) (?:\w+ )?{_MAIL}|\b{_MAIL}s (?:sent )?(?:to|from)\b")
_LEGAL = re.compile(
    r"\b(confiden|privileg|disclos|addressee|liab|law|unlawful|legal|prohibit|unauthori|third.part"
    r"|views|opinions|regulat|monitor|privacy|binding|warrant|copying|distribut|intended|solely"
    r"|responsib|virus|sender|recipient|retention|archiv|personal (?:data|information))"
)
_LABEL = re.compile(r"(?!\t)\W{0,4}(?:[A-Z]{4,}+ ?){1,4}[:\]*!-]")
_WARNING = re.compile(r"\b(?:caution|careful|do not|never|unless|verify|before|beware)\b")
_DANGER = re.compile(rf"\b({_MAIL}|sender|link|attach|external|outside|phish|suspicious|click)")
_PERSONAL = re.compile(r"\b(?:I|i|[Mm]y|me|[Ii]ch|mein\w*|[Jj]e|mon|mi)\b(?!\.)|\?$|[\"“]\w++ ")
_SENTENCE_END = re.compile(
    r"(?<=[.!?]) (?=[A-Z])|\n(?![a-zà-ÿ(])"
    r"| (?=Th(?:is|e (?:contents?|information) \w+ this) (?:e-?mail|message) )"
)
_DEVICE = (
    r"(?:iphone|ipad|ios|android|samsung|galaxy|blackberry|huawei|xiaomi|pixel|outlook|yahoo|gmail"
    r"|aol|proton|mail|windows|smartphone|phone|mobile|tablet|superhuman|spark|verizon|t-mobile)"
)
_FOOTER = re.compile(
    r"\W{0,3}(?:(?:sent (?:from|via|with|using|on)|get|envoyé (?:de|depuis)|enviado (?:desde|do|de)"
    r"|gesendet (?:von|mit)|inviato da|verzonden (?:vanaf|met)|verstuurd vanaf|skickat från"
    rf"|отправлено с) (?:\w{{1,6}} )?{_DEVICE}(?: ?(?:{_DEVICE}|for|on|the|device|app|secure|email"
    r"|wireless|[45]g|lte|\w?\d++|pro|ultra|,))*+(?:\W++(?:please |so )?(?:excuse|pardon|forgive"
    r"|sorry|apolog).{0,50}| ?<?http\S++)?"
    rf"|von meinem .{{3,30}} gesendet|{_DEVICE}から送信|发自我的 ?\w{{2,12}}"
    r"|\[(?:external|cid:|image:)[^\]]{0,80}\]|unsubscribe(?: \|.{0,80})"
    r"|this e-?mail was sent (?:to|from|by|via) [^?]{0,120}"
    r"|save (?:paper|a tree|trees)\W.{0,60}print this e-?mail.{0,40}"
    r"|(?:think|be|go) green[:,!.] .{0,60}|(?:confidentiality|legal) notice|disclaimer"
    r"|you don't often get email from \S++ learn why.{0,200}|.{0,60}"
    r"all rights reserved|view (?:this email )?in (?:your |a )?browser)\W{0,3}",
    re.IGNORECASE,
)


def without_notices(lines: list[str]) -> list[str]:
    kept: list[str] = []
    lines = [line for line in lines if line.startswith(CODE) or not _FOOTER.fullmatch(line)]
    # A label starts a paragraph, even with no blank line above it.
    lines = [part for line in lines for part in (["", line] if _LABEL.match(line) else [line])]
    for is_prose, run in groupby(lines, lambda line: bool(line) and not line.startswith(CODE)):
        part = list(run)
        if not is_prose:
            kept += part
        elif not _is_notice(part, first=not any(kept)):
            kept += _paragraph(part)
    return kept


def _is_notice(lines: list[str], *, first: bool) -> bool:
    """Whether a whole paragraph is one. Above the message, it must be a line with a label."""
    text = " ".join(lines)
    labelled = _LABEL.match(text)
    if (first and not (labelled and len(lines) == 1)) or _PERSONAL.search(text):
        return False
    text = text.lower()
    legal = len(set(_LEGAL.findall(text))) if _ITSELF.search(text) else 0
    warns = labelled and _WARNING.search(text) and len(set(_DANGER.findall(text))) >= 3
    return bool(warns) or legal >= (2 if labelled else 3)


def _paragraph(lines: list[str]) -> list[str]:
    """Without the sentences from a notice's first phrase to its last."""
    if len(_PHRASES.findall(" ".join(lines).lower())) < 2:
        return lines
    sentences = [one.replace("\n", " ") for one in _SENTENCE_END.split("\n".join(lines))]
    personal = [bool(_PERSONAL.search(sentence)) for sentence in sentences]
    found = [
        place
        for place, sentence in enumerate(sentences)
        if not personal[place]
        for _ in _PHRASES.finditer(sentence.lower())
    ]
    # In a long text, two phrases far apart are chance.
    if len(found) < 2 or found[-1] - found[0] > 2 * len(found):
        return lines
    return [s for at, s in enumerate(sentences) if personal[at] or not found[0] <= at <= found[-1]]
