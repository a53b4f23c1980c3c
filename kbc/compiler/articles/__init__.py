"""Articles: a model reads each source, code plans the subjects, the model writes, and every sentence is checked."""
