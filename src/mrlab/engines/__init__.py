"""The engines that can run a step. `base.py` has their interface, and `registry.py` lists them."""
