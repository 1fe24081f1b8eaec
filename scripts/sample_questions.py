from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.records import Question, read_records, write_records
    from medsens.supplied.replies import check_ids, read_replies
    from medsens.supplied.wordings import draw_sample

    config = snakemake.params.config
    questions = read_records(snakemake.input[0], Question)
    if sources := snakemake.params.answered:
        answered = {r.question_id for r in check_ids(read_replies(sources, config.read), questions)}
        if without := len(questions) - len(answered):
            print(f"{without} of the {len(questions)} questions have no row, and are left out.")
        questions = [question for question in questions if question.id in answered]
    sample = draw_sample(questions, config.questions, config)
    write_records(snakemake.output[0], sample)
