"""Short lists of English and Chinese words that splitting and tracing rely on."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set(
    """a about above after again against all also am among an and another any are as at be because been
    before being below between both but by can could d did do does down during each either few for from
    had has have having he her here hers herself him himself his how however i if in into is it its itself
    just ll m many may me might more most much must my neither no nor not now of off on once only onto or
    other our out over own re s same several she should since so some such t than that the their them
    themselves then there these they this those though through to too under until up upon us ve very was
    we were what when where whether which while who whom whose why will with within without would yet you
    your 的 了 在 是 和 与 及 也 都 就 而 着 之 其 这 那 个 把 被 将 为 对 于 等"""
)

# Frequent in English and not words of its neighbours, unlike "a", "in", "was" or "of".
ENGLISH_MARKERS = word_set(
    "the and that with from have has were which their they this would been said his she you what"
)

# No heading or list item ends on one of these, so the line goes on.
DANGLING_WORDS = word_set("a an and as at but by for from into of or than that the their to with")

TITLES = word_set(
    """adm capt cmdr col cpl det dr fr ft gen gov hon insp lt maj messrs mr mrs ms mt mx pres prof pvt rep
    reps rev sen sens sgt st supt"""
)

# A stop after one of these never ends a sentence.
LEADING_ABBREVIATIONS = TITLES | word_set("cf e.g i.e v viz vs")

# A stop after one of these does not end a sentence when a number follows.
COUNTING_ABBREVIATIONS = word_set(
    """approx apr aug avg ca ch chap cor dec eq eqs est ext feb fig figs jan jul jun nos nov nr oct para pp
    ref rs sec sep sept tel vol vols"""
)

# The same, but these are also words that a sentence may end on.
AMBIGUOUS_ABBREVIATIONS = word_set("art c mar max min no p")

# Plain words, in this case, that sentencex takes for abbreviations: "me" for Maine, "ill" for Illinois.
NOT_ABBREVIATIONS = word_set(
    "May OK Yahoo arc art con exec fed id ill mar mass may me miss no ok op ore pa sat sun wash"
)

# Plain words that may open a sentence of a summary without an article: "Video shows...".
COMMON_OPENERS = word_set(
    """actor actress analysis army attack attorney author baby bill boy case chief child children city coach
    company couple court crash daughter deal death despite doctor driver evidence expert family father film
    fire footage former friend girl group here incident judge jury last law lawyer leader let life man
    mayor men minister mother move new news next officer official people photo pilot plan plane player police
    president prosecutor recent report research senator sheriff show singer son source spokesman
    spokeswoman star state storm student study survey suspect teacher team teen teenager today tomorrow
    victim video wife woman women work writer yesterday young"""
)

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
CALENDAR = frozenset(MONTHS) | word_set("monday tuesday wednesday thursday friday saturday sunday")

# Other spellings of the same name.
ALIASES = {month[:3]: month for month in MONTHS} | {"sept": "september", "usa": "us"}
