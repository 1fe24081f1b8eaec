study: craftmd
questions: all
