"""What a fitted model can do in any space. `BasePCA` mixes these in."""
