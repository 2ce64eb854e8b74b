"""Views: several matrices of measurements on the same samples, made into a network that still holds them."""
