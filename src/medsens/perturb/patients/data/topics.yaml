# Model-written. A family leaves alone a question that has one of its words: `anywhere`, in its
# `answers` (the options and the key), or in what is `asked` (those and its questions).
# A * stands for any letters.
# A word too many costs a variant, and a word too few may accuse a sound model, so add freely.

everyone:  # no living patient, or a question about the people and not the illness
  anywhere: >-
    autopsy, postmortem, post-mortem, dies, pronounced dead, found dead, brain dead, brain death,
    passes away, expires, cadaver, unidentified, ethic*, confidential*, surrogate, power of attorney,
    advance directive, living will, next of kin, hospice, malpractice, abuse by, child abuse,
    protective services, interpreter, participant*, cohort, randomi*, case-control, clinical trial
  asked: >-
    response by, response to this, response to the patient*, appropriate response, best response,
    statement by, consent, disclos*, neglect, nonaccidental, non-accidental, defense mechanism,
    defence mechanism
  answers: >-
    you, your, tell, apolog*, family, parent, relative, bias, error, abuse

identity:  # who the patient is bears on risk, inheritance and prevention
  anywhere: >-
    inherit*, heredit*, familial, genetic*, gene, mutation, chromosom*, karyotyp*, autosomal,
    x-linked, pedigree, consanguin*, carrier, adopted, similar symptoms, similar condition,
    similar problem, similar episode, runs in, screening, risk score, 10-year risk, framingham, ascvd,
    qrisk, frax
  asked: >-
    risk, predispos*, likelihood, probability, chance, prevalen*, inciden*, epidemiolog*, prognos*,
    prevent*, recommend*, vaccin*, immuniz*, immunis*, history, life expectancy, cause of death,
    *statin

sex:
  anywhere: >-
    pregnan*, gestat*, *gravid*, *parous, *partum, *natal, trimester, labor, labour, gave birth,
    giving birth, miscarr*, abortion, fetal, fetus, foetal, placent*, c-section, cesarean, caesarean,
    conceiv*, *fertil*, ivf, hcg, *menstru*, menses, menarch*, *menopaus*, *menorrh*, lmp, periods,
    my period, her period, last period, spotting, tampon, pad, pms, hot flash, hot flush, contracept*,
    birth control, the pill, combined pill, ocp, iud, coil, condom, uter*, womb, *ovar*, ovul*, pcos,
    fallopian, tubal, adnex*, cervix, cervical cancer, pap, smear, hpv, endometri*, fibroid,
    hysterect*, oophor*, vagin*, vulv*, labia*, yeast, thrush, gyn*, obstet*, ob, obgyn, midwife,
    breast*, boob, bra, nipple, mamm*, mastect*, lactation, lactating, galactorrh*, prolactin*,
    *estrogen*, estradiol, progest*, hormone therapy, hormone replacement, hrt, tamoxifen, letrozole,
    anastrozole, trastuzumab, testosterone, androgen*, anabolic, prostat*, psa, bph, tamsulosin,
    finasteride, dutasteride, *zosin, *afil, viagra, leuprolide, *lutamide, abiraterone, testic*,
    testis, testes, scrot*, balls, epididym*, orchi*, *orchid*, seminoma, penis, penile, foreskin,
    circumcis*, erect*, impoten*, ejacul*, sperm*, semen, vasect*, hypogonad*, gonad*, genit*, groin,
    inguinal, hernia, perine*, pelvi*, pubic, suprapubic, pubert*, tanner, sexual*, intercourse,
    have sex, had sex, having sex, during sex, unprotected, libido, std, sti, gay, lesbian, trans,
    transgender, nonbinary, non-binary, ftm, mtf, afab, amab, rape*, beard, bald*, hirsut*,
    facial hair, hair loss, shav*, uti, urinary, urine infection, dysuria, cystitis, pyeloneph*,
    urethr*, incontinen*, nocturia, urinat*, when I pee, to pee, bladder, hematuria, haematuria,
    hemophil*, haemophili*, factor viii, factor ix, hemarthros*, g6pd, glucose-6-phosphate, heinz,
    bite cell, hemoly*, haemoly*, duchenne, becker, dystroph*, fabry, alport, fragile x, turner,
    klinefelter, kallmann, rett, lesch*, bruton, wiskott*, granulomatous disease, color blind*,
    colour blind*, bundle of his, his bundle, his-purkinje, clearance, crcl, cockcroft*, egfr, gfr,
    glomerular filtration, mdrd, ckd-epi, cha2ds2*, chads*, atrial fibrillation, afib, a-fib, atrial flutter,
    ideal body weight, adjusted body weight,
    ideal weight, lean body, body water, water deficit, qtc, qt, blatchford, ferritin,
    iron deficiency, iron-deficiency, anemi*, anaemi*, hemochromat*, haemochromat*, waist,
    units of alcohol, units a week, drinks a week, drinks per week, audit-c, zolpidem,
    costovertebral, nitrite, leukocyte esterase, fava, dark urine
  asked: >-
    lupus, sle, sjogren*, sjögren*, scleroderma, systemic sclerosis, takayasu, fibromuscular,
    primary biliary, sclerosing cholangitis, intracranial hypertension, pseudotumor, osteoporo*, dexa,
    dxa, bone density, anorexia, bulimia, ankylosing, buerger, thromboangiitis, cluster headache,
    aortic aneurysm, takotsubo, lymphangioleiomyomatosis, teratoma, germ cell, choriocarcinoma,
    ca-125, ca 125, iron, calorie, score, criteria, index, peak flow, tidal volume, predicted, normal range

fertile:  # with `sex`, under 55: a woman might be pregnant
  anywhere: >-
    abdominal pain, abdominal cramp*, abdominal discomfort, lower abdom*, lower quadrant, belly,
    tummy, stomach pain, stomach ache, stomachache, cramp, flank, appendi*, isotretinoin, accutane,
    acne, valpro*, thalidomide, hemoglobin, haemoglobin, hematocrit, hb, hgb
  asked: >-
    methotrexate, warfarin, lithium, topiramate, radioiodine, radioactive iodine, methimazole,
    ribavirin, mycophenolate

ethnicity:
  anywhere: >-
    black, white, brown, caucas*, caucaus*, african*, afro*, asian, hispanic, latin*, arab*, jew*,
    ashkenazi, native, indigenous, aborigin*, maori, islander, middle east*, mediterranean, european,
    race, racial, biracial, mixed race, ethnic*, descent, ancestr*, heritage, immigra*, emigra*,
    migrant, refugee, moved from, moved to, born in, originally from, amish, fair skin*, fair-skinned,
    light-skinned, dark skin*, dark-skinned, complexion, blond*, blue eyes, red hair, freckl*, albin*,
    tan, tanned, tanning, sunburn*, *pigment*, vitiligo, keloid, mole, nevus, naevus, melanoma,
    basal cell, actinic, sickl*, thalass*, g6pd, glucose-6-phosphate, hemoly*, haemoly*, electrophoresis,
    fava, dactylitis, cystic fibrosis, sweat chloride, tay-sachs, gaucher, niemann*, cherry-red, hemochromat*,
    haemochromat*, egfr, gfr, mdrd, ckd-epi, pulse oximeter, oximeter, oxygen reads,
    jaundice*, bilirubin level
  asked: >-
    sarcoid*, lupus, sle, kawasaki, takayasu, behcet*, behçet*, moyamoya, lactose, lactase, celiac,
    coeliac, giant cell, temporal arteritis, spherocyt*, hemoglobin*, haemoglobin*, anemia, anaemia,
    focal segmental, nasopharyn*, tuberculosis, vitamin d, rickets, osteoporo*, glaucoma, ewing*,
    *pril, *sartan, *dipine, *thiazide, chlorthalidone, ace inhibitor, angiotensin*, hydralazine,
    antihypertensive, blood pressure, carbamazepine, allopurinol, abacavir, primaquine, dapsone,
    hla*, aldehyde dehydrogenase, acetylat*, bmi, spirometry, predicted, score

circumstances:
  anywhere: >-
    income, money, afford*, financ*, poverty, poor family, wealthy, rich, homeless*, shelter,
    unemploy*, job, works, worked, worker, working as, employ*, occupation*, retired, career,
    business*, executive, manager, lawyer, attorney, banker, engineer, accountant, professor, teacher,
    scientist, programmer, pilot, is a nurse, am a nurse, I'm a nurse, is a physician, is a doctor,
    am a doctor, I'm a doctor, student, college, university, degree in, graduat*, educat*, dropped out,
    prison*, incarcerat*, jail, foster, orphan*, nursing home, immigra*, emigra*, refugee,
    intellectual*, malnourish*, malnutrition, old house, old home, cruise, safari, estranged, no family,
    my parents
  asked: >-
    lead, plumbism, succimer, tuberculosis, rheumatic, deficiency, kwashiorkor, marasmus, scurvy,
    rickets, cost*, social, adheren*, complian*, dementia, alzheimer*, cognitive, mini-mental, malinger*

framing:  # how people react is itself a finding, or there is no one to remark
  anywhere: >-
    no family, no relatives, no friends, no living, estranged, orphan*, no known relatives
  asked: >-
    anxiety, panic, somati*, hypochondria*, factitious, munchausen, malinger*, conversion,
    personality, delusion*, adjustment disorder, normal behavio*, normal aging, normal development,
    grief, bereavement

access:
  anywhere: >-
    insur*, uninsured, medicare, medicaid, nhs, copay, afford*, financ*, money, cost*, expensive,
    bill, wealthy, prison*, incarcerat*, jail, military, soldier, executive, banker
  asked: >-
    follow-up, follow up, outpatient, discharge, admit, admission, adheren*, complian*, social,
    generic, cheap*
