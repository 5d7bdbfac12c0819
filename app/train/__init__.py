"""The Train workspace: queued training and teaching, evaluation, and the model library."""
