"""The word classes that guard the rules where the parser cannot be trusted. Model-written."""

from medsens.lexicon.english import any_of, word_set

COPULAS = word_set("is are was were")
COPULA = r"(?:is|are|was|were|(?:will|would|should|could|can|may|might) be)"
MODALS = word_set("can cannot could may might must shall should will would")
AUXILIARIES = COPULAS | MODALS | word_set("has have had do does did")
PREPOSITIONS = word_set(
    """about above across after against along among amongst around as at before behind below
    beneath between beyond by concerning despite during for from in inside into near of on onto
    outside over per regarding since than through throughout to toward towards under until upon
    via with within without"""
)
SUBORDINATORS = word_set(
    "although because if once though unless when whenever where whereas whether while"
)
RELATIVES = word_set("that which who whom whose")
OPENERS = (PREPOSITIONS | SUBORDINATORS) - word_set("per than where whether") | word_set(
    "according_to based_on compared due_to given prior_to apart_from out_of"
)
DETERMINERS = word_set("a an the this these that those his her its their your our my each every")
PRONOUNS = word_set("he she it they we you i him her them us his its their there")
NEGATIONS = word_set(
    """no not never none neither nor without cannot deny denies denied denying negative absent
    absence except unable lack lacks free"""
)
QUANTIFIERS = word_set("all any both each either every few many most only some several")
FUNCTION_WORDS = AUXILIARIES | DETERMINERS | OPENERS | PRONOUNS | QUANTIFIERS

# Nouns whose value an option gives: "the cause of gout" can be asked for with "what is".
ROLE_NOUNS = word_set(
    """action advantage advice agent aim amount angle antibiotic antidote appliance approach area
    artery basis benefit bone cancer capacity cause cell change characteristic choice complication
    component composition concentration condition constituent content contraindication criterion
    defect definition denominator depth derivative determinant diagnosis diameter difference
    disadvantage disease disorder distance dosage dose drug duration effect enzyme etiology
    aetiology example explanation factor feature finding fluid force form formula fracture
    frequency function gene goal hallmark hormone incidence incision index indication indicator
    infection injury instrument intervention investigation landmark length lesion level life
    ligament line location malignancy management manifestation marker material measure mechanism
    medium method modality mode muscle mutation name nerve number numerator objective option order
    organ organism origin parameter part pathogen pathology pattern percentage period ph position
    predictor presentation pressure prevalence principle procedure prognosis property proportion
    protein purpose range rate ratio reason receptor risk role root route sequence shape side sign
    site size source stage standard step strength structure supply symptom technique temperature
    test therapy thickness time tooth treatment tumor tumour type use vaccine value vector vein
    volume way weight width antibody count fate ligand molecule nucleus specificity sensitivity
    probability significance pathway pathophysiology karyotype phenotype precursor product
    inheritance mortality score grade class antigen substrate cofactor consequence outcome"""
)
# Words that single out one thing, so that the noun takes "the".
RANKING_WORDS = word_set(
    """best worst most least commonest first last next earliest latest highest lowest largest
    smallest longest shortest greatest strongest weakest safest fastest slowest easiest hardest
    thickest thinnest deepest widest narrowest sharpest main major chief primary principal ideal
    optimal optimum preferred maximum minimum average normal usual likely probable correct
    appropriate definitive initial immediate gold recommended characteristic"""
)
VERDICTS = word_set("true false correct incorrect untrue wrong")
VERDICT = rf"(?:not )?{any_of(VERDICTS)}"

# Verbs that report a finding: every phrase after the object describes the object.
SHOWING_VERBS = word_set("show reveal demonstrate disclose")
# Verbs whose "by" names the doer. After "treated" or "diagnosed" it names a means.
AGENTIVE_VERBS = word_set(
    """absorb activate block carry catalyse catalyze cause contain control convert damage destroy
    drain encode express form induce inhibit innervate line mediate metabolise metabolize produce
    regulate release secrete stimulate supply synthesise synthesize transmit trigger"""
)
# Verbs that, at the end of a stem, take the options as their object.
OBJECT_VERBS = (SHOWING_VERBS | AGENTIVE_VERBS) | word_set(
    """affect assess comprise decrease denote depict describe detect determine develop exhibit
    imply include increase indicate involve mean measure predict prevent provide reduce represent
    require resemble signify suggest treat utilise utilize"""
)
# Verbs that exam questions use, which the tagger often takes for nouns.
COMMON_VERBS = OBJECT_VERBS | word_set(
    """account act appear apply arise articulate become begin belong bind come confirm consist
    constitute contribute correlate correspond cross define depend derive differ differentiate
    disappear distinguish divide end enter erupt exist explain favor favour follow get give grow
    happen help lead lie make move need occur open originate pass play present receive refer
    reflect relate remain result run start stand support take undergo use"""
)
# Words after which "to" is a preposition, and so does not begin an infinitive.
TAKES_TO = word_set(
    """adjacent analogous anterior attach attached attaches attributed belong belongs bind binding
    binds close compared contributes converted correspond corresponds damage deep distal due equal
    equivalent exposure injury lateral lead leads leading limited medial posterior predisposes
    prone proportional proximal refer refers related relation resistance resistant respect rise
    secondary sensitive similar superficial supply susceptible"""
)
PEOPLE = word_set(
    """adult baby boy child daughter dentist doctor father female girl husband infant lady male man
    mother neonate newborn nurse parent patient person physician researcher resident son student
    surgeon wife woman adolescent investigator scientist pediatrician men women children"""
)
