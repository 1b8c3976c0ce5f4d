"""The classes of English words by which a sentence's clauses are found. Nothing here is learnt."""

from gistkit.tokenization.lexicon import CALENDAR, word_set


def _forms(verbs: str) -> frozenset[str]:
    """Regular verbs with their endings."""
    stems = ((verb, verb.removesuffix("e")) for verb in verbs.split())
    return frozenset(form for verb, stem in stems for form in (verb, verb + "s", stem + "ed", stem + "ing"))


MODALS = word_set("can cannot could may might must shall should will would 'll 'd")
AUXILIARIES = MODALS | word_set("am are is was were has have had do does did 're 've 'm")
IRREGULAR_PASTS = word_set(
    """arose ate awoke beat became began bent bit bled blew bought broke brought built burnt came caught chose
    clung cost cut dealt drank drew drove dug fed fell felt fled flew forgot fought found froze gave got grew
    heard held hid hit hung hurt kept knew laid lay leapt led left lent let lit lost made meant met overcame
    oversaw overtook paid put quit ran rang read rode rose said sang sank sat saw sent set shook shone shot
    shut slept slid sold sought spat spent split spoke sprang spread stole stood struck stuck swam swept swore
    swung taught thought threw told took tore understood underwent went wept withdrew woke won wore wrote"""
)
PARTICIPLES = word_set(
    """beaten been begun blown born broken chosen done drawn driven eaten fallen flown forgotten given gone
    grown hidden known risen seen shown spoken stolen taken thrown torn withdrawn worn written"""
)
# Common verbs, less those that are mostly nouns. Their -s forms are derived.
PLAIN_VERBS = word_set(
    """accept accuse add admit affect agree aim allege allow announce appear apply argue arrive ask avoid beat
    become begin believe belong boast break bring build buy call carry cause choose claim come comprise
    confirm consider consist contain continue cost cover create cut decide declare deny depend describe
    deserve destroy develop die drive earn eat employ enable encourage enjoy enter exist expect explain face
    fail fall fear feature feel find fly follow get give go grow happen hate hear help hold hope identify
    improve include indicate insist intend invite involve join keep kill know lead learn leave let lie live
    look lose love maintain make mean measure meet need offer open operate owe own pay plan play predict
    prefer prepare prevent produce promise protect prove provide put raise reach receive recommend reduce
    refuse rely remain remember remove represent require reveal rise run save say see seek seem sell send
    serve show sit speak spend stand start stay stop suffer suggest take teach tell tend think threaten travel
    try turn understand urge use wait walk want warn wear weigh win work worry write"""
)
S_VERBS = frozenset(
    verb[:-1] + "ies"
    if verb[-1] == "y" and verb[-2] not in "aeo"
    else verb + "e" * verb.endswith(("o", "h")) + "s"
    for verb in PLAIN_VERBS
)
NOT_PASTS = word_set(
    "bed breed creed feed greed hundred indeed naked need red sacred seed speed ted united wicked"
)

DETERMINERS = word_set(
    "a an the his her its their our my your this these those each every some any no another"
)
SUBJECTS = word_set("i he she we they")
PRONOUNS = SUBJECTS | word_set("it you there his her its their our my this these those")
OBJECTS = word_set("him them it me us you himself herself themselves itself again")
NEGATIONS = word_set("not no never cannot nobody none nothing neither nor hardly scarcely barely without")
CONJUNCTIONS = word_set("and but or")
RELATIVES = word_set("who whom whose which where")
CONDITIONS = word_set("if unless provided providing assuming except until whether")
SUBORDINATORS = word_set("because when whenever while whilst although though whereas")
# These begin a phrase that a clause can do without, even directly after its verb.
ADJUNCTS = SUBORDINATORS | word_set("after before during following despite amid since")
PREPOSITIONS = word_set(
    """about above across against along alongside among around as at behind below between beyond by for from
    in including inside into like near of off on onto outside over per than through throughout to toward
    towards under until upon via with within without"""
) | (ADJUNCTS - SUBORDINATORS)
# After a noun, a phrase that begins with one of these is usually optional.
OPTIONAL_PREPOSITIONS = word_set(
    "in on at for with by from near outside across alongside throughout including within via ahead as over"
)
# These verbs' objects need a phrase after them: "described it | as", "put him | in".
NEEDS_COMPLEMENT = word_set(
    """ban banned bans between both compare compared compares describe described describes either keep keeps
    kept leave leaves left make makes made mistook place placed places prevent prevented prevents put puts
    range ranged ranges ranging regard regarded regards spend spends spent stop stopped stops treat treated
    view viewed"""
)
# By preposition, the verbs whose objects wait for it: "blamed the rain | for".
COMPLEMENTS = {
    "as": _forms("brand cite describe dismiss hail identify paint portray regard see treat use view"),
    "for": _forms("apologise apologize blame criticise criticize mistake praise thank"),
    "from": _forms("block keep prevent protect separate") | word_set("banned barred kept stop stopped"),
    "in": word_set("keep keeps kept leave leaves left place placed places put puts"),
    "into": _forms("convert divide force transform trick turn"),
    "to": _forms("allow ask cause enable encourage expect force liken link order persuade urge want")
    | word_set("tell tells told"),
    "with": _forms("charge compare confuse credit provide replace"),
}
# These need the phrase after them: "took part | in", "an attack | on".
NEEDS_PHRASE = word_set(
    """ability access advice attack attempt back ban bid change chance cut decision decline determination
    distance doubt drop effect effort emphasis fall focus hand home impact increase influence interest light
    limit metre mile part place point pressure reduction relationship restriction rise role stake tax way
    yard"""
)
OFFICES = word_set(
    "chancellor chief coach governor judge manager mayor minister president professor secretary senator"
)
RANKS = word_set("first second third last final only most least best worst")
OPENS_CLAUSE = RELATIVES | SUBORDINATORS | word_set("if unless whether what how why")
QUOTES = word_set("' \"")
PAUSES = word_set(", ; : -- ( ...")
NO_SUBJECT = PREPOSITIONS | RELATIVES | CONJUNCTIONS | SUBORDINATORS | PAUSES

OPENERS = word_set(
    """additionally also and but finally furthermore however indeed instead meanwhile moreover nevertheless
    now so still then yet"""
)
TIMES = CALENDAR | word_set("yesterday today tonight tomorrow")
DAYS = frozenset(word for word in TIMES if word.endswith("day")) | {"tonight", "tomorrow"}
PERIODS = word_set(
    """second minute hour moment morning afternoon evening night day week weekend month season summer winter
    year decade"""
)
FRONTED = TIMES | OPENERS | word_set("last next earlier later once according ahead along prior thanks due")
ADVERBS = word_set(
    "also already currently eventually finally just later now often only recently still then first once even"
)
# What these report stands without them. What the hedges report does not.
REPORTING = word_set(
    """added announced concluded confirmed confirms explained explains found heard noted reported reveal
    revealed reveals said say says show showed shows shown stated told"""
)
HEDGES = word_set(
    """accuse accused accuses allegation allegations allege alleged allegedly alleges apparently believe
    believed believes claim claimed claims denied denies deny doubt false falsely fear feared fears hoax hope
    hoped hopes joked lied myth pretended reportedly rumor rumored rumors rumour rumoured rumours supposedly
    suspect suspected think thinks thought untrue wrong wrongly"""
)
# No sentence ends on one of these.
UNFINISHED = REPORTING | word_set(
    """'s began begins came come comes directly early ever followed follows happened late named occurred
    straight took"""
)
