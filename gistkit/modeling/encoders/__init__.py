"""What the models that are built on a pretrained encoder share."""
