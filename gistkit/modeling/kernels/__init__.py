"""What makes the models fast: packed products, caches and graph replay."""
