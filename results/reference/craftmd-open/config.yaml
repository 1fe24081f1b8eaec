study: craftmd-open
questions: all
scoring: {similarity: false}
