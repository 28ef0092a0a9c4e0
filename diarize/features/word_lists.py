"""Closed classes of words, by language. Accents are part of a word; case is not."""

from functools import cache

_CLASSES: dict[str, dict[str, str]] = {
    "en": {
        "articles": "a an the",
        "first person singular": "i me my mine myself i'm i've i'd i'll",
        "first person plural": "we us our ours ourselves we're we've we'd we'll let's",
        "second person": "you your yours yourself yourselves you're you've you'd you'll",
        "third person": "he him his himself she her hers herself they them their theirs "
        "themselves it its itself he's she's it's they're they've he'd she'd they'd",
        "demonstratives": "this that these those such that's",
        "question and relative words": "which who whom whose what where when why how whether "
        "whatever whoever whenever wherever whereby wherein",
        "prepositions": "about above across after against along amid among amongst around as at "
        "before behind below beneath beside besides between beyond by despite down during except "
        "for from in inside into like near of off on onto out outside over past per regarding "
        "through throughout till to toward towards under unlike until up upon versus via with "
        "within without",
        "coordinators": "and but or nor so yet",
        "subordinators": "although because if once since than though unless whereas while whilst",
        "connectives": "accordingly additionally also anyway consequently conversely finally "
        "firstly furthermore hence however indeed instead lastly likewise meanwhile moreover "
        "nevertheless nonetheless otherwise overall secondly similarly subsequently then thereby "
        "therefore thus ultimately",
        "forms of be, have and do": "am are be been being is was were has have had having do does "
        "did doing done there's",
        "modal verbs": "can could may might must ought shall should will would",
        "negations": "no not never none nothing nobody neither cannot can't don't doesn't didn't "
        "isn't aren't wasn't weren't won't wouldn't couldn't shouldn't hasn't haven't hadn't",
        "quantifiers": "all another any anyone anything both each either enough every everybody "
        "everyone everything few least less lot lots many more most much one other others own "
        "same several some somebody someone something various whole",
        "intensifiers": "absolutely actually certainly clearly completely definitely entirely "
        "especially even extremely greatly highly just merely obviously only particularly quite "
        "rather really simply surely too totally truly very",
        "hedges": "almost apparently basically essentially fairly generally largely likely mainly "
        "maybe mostly nearly perhaps possibly probably relatively seem seemed seemingly seems "
        "somehow somewhat",
        "adverbs of time and place": "again already always away back ever eventually far here "
        "later now often sometimes soon still there today together usually well",
    },
    "nl": {
        "articles": "de het een 't 'n der des",
        "first person singular": "ik mij me mijn mezelf",
        "first person plural": "wij we ons onze onszelf",
        "second person": "jij je jou jouw jullie u uw",
        "third person": "hij hem zij ze haar hen hun zich zichzelf men",
        "demonstratives": "dit dat deze die zo'n zulke dergelijke diens",
        "question and relative words": "wie wat welk welke waar wanneer waarom hoe waarin waarop "
        "waarbij waarvan waarmee waardoor hetgeen",
        "prepositions": "aan achter bij binnen boven buiten dankzij door in langs met na naar "
        "naast om onder ondanks op over per rond sinds te tegen tegenover ten ter tijdens tot "
        "tussen uit van vanaf vanuit via volgens voor wegens zonder",
        "coordinators": "en maar of want noch doch",
        "subordinators": "als alsof dan doordat hoewel indien nadat omdat tenzij terwijl toen "
        "voordat zoals zodat zodra zolang",
        "connectives": "bijvoorbeeld bovendien daarbij daardoor daarentegen daarmee daarnaast "
        "daarom dus echter evenwel immers intussen kortom namelijk nochtans ook overigens "
        "tenslotte toch trouwens uiteindelijk vervolgens zo",
        "forms of be, have and do": "ben bent is zijn was waren geweest heb hebt heeft hebben had "
        "hadden word wordt worden werd werden doen doet deed",
        "modal verbs": "kan kun kunnen kon konden mag mogen mocht moet moeten moest wil willen "
        "wilde zal zullen zou zouden hoeft",
        "negations": "niet geen niets niemand nooit nergens evenmin",
        "quantifiers": "al alle allemaal alles ander andere beide eigen elk elke enige enkel "
        "enkele genoeg ieder iedereen iemand iets meer meest minder sommige veel vele weinig",
        "intensifiers": "alleen echt erg even gewoon heel helemaal juist natuurlijk net slechts "
        "uiteraard vooral wel zeer zeker zelf zelfs",
        "hedges": "allicht bijna blijkbaar eigenlijk kennelijk lijkt misschien mogelijk nogal "
        "vaak vrijwel waarschijnlijk wellicht",
        "adverbs of time and place": "altijd daar eens eerst er hier nog nu ooit opnieuw pas "
        "reeds soms steeds straks toe weer",
    },
    "el": {
        "articles": "ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα έναν ενός μιας",
        "first person singular": "εγώ μου εμένα μένα",
        "first person plural": "εμείς μας εμάς",
        "second person": "εσύ σου εσείς σας εσάς",
        "third person": "αυτός αυτή αυτοί αυτές αυτόν αυτήν αυτού αυτής αυτών αυτούς",
        "demonstratives": "αυτό αυτά εκείνος εκείνη εκείνο εκείνοι εκείνα τέτοια τέτοιο τούτο",
        "question and relative words": "που πού πώς τι ποιος ποια ποιο οποίος οποία οποίο οποίοι "
        "οποίες οποίων οποίου οποίας όπου όσο όσοι όσα",
        "prepositions": "σε στο στον στη στην στα στους στις στου από απ για με προς κατά μετά "
        "παρά αντί χωρίς δίχως μέχρι έως ως μεταξύ υπέρ επί περί υπό μέσω λόγω",
        "coordinators": "και κι ή αλλά μα είτε",
        "subordinators": "ότι πως αν εάν όταν ενώ επειδή γιατί διότι αφού καθώς ώστε όπως σαν "
        "εφόσον πριν μόλις",
        "connectives": "άλλωστε άρα δηλαδή επίσης επιπλέον επομένως έτσι εξάλλου λοιπόν όμως "
        "πάντως συνεπώς τελικά ωστόσο δε μεν μάλιστα",
        "forms of be, have and do": "είμαι είσαι είναι είμαστε είστε ήταν έχω έχει έχουμε έχετε "
        "έχουν είχα είχε είχαν κάνει γίνει",
        "modal verbs": "θα να ας πρέπει έπρεπε μπορεί μπορούν μπορούσε",
        "negations": "δεν μη μην όχι ούτε ποτέ τίποτα κανείς κανένα καμία καθόλου",
        "quantifiers": "όλα όλοι όλες όλο όλη κάθε κάτι κάποιος κάποια κάποιο κάποιοι άλλο άλλη "
        "άλλα άλλοι πολλά πολλοί πολλές λίγο πιο περισσότερο ίδιο ίδια",
        "intensifiers": "πολύ τόσο μόνο μόνον ακριβώς απλά απλώς βέβαια βεβαίως φυσικά εντελώς "
        "ιδιαίτερα κυρίως πραγματικά προφανώς",
        "hedges": "ίσως μάλλον σχεδόν περίπου αρκετά πιθανόν φαίνεται μήπως",
        "adverbs of time and place": "εδώ εκεί τώρα τότε ήδη ακόμα ακόμη πάλι πάντα πια πλέον "
        "σήμερα συχνά μέσα πάνω μαζί",
    },
}
WORD_CLASSES = tuple(_CLASSES["en"])


@cache
def word_classes(language: str) -> dict[str, int]:
    """Each function word's index in WORD_CLASSES. Empty for a language without lists."""
    return {
        word: WORD_CLASSES.index(name)
        for name, words in _CLASSES.get(language, {}).items()
        for word in words.split()
    }
