# In: the synonym sources. Out: one lexicon.


rule build_lexicon:
    """Merge and filter the synonym sources."""
    input:
        ORIGIN,
    output:
        f"{OUT}/variants/lexicon.jsonl",
    log:
        f"{OUT}/logs/build_lexicon.log",
    benchmark:
        f"{OUT}/benchmarks/build_lexicon.tsv"
    localrule: True  # a scispaCy knowledge base is a download
    conda:
        "../envs/medsens.yaml"
    params:
        settings=CFG.lexicon,
        fingerprint=fingerprint(
            "build_lexicon.py",
            CFG.lexicon,
            files=[source.removeprefix("scispacy:") for source in CFG.lexicon.sources],
        ),
    script:
        "../scripts/build_lexicon.py"
