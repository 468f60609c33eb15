"""Goals, routes, and following them."""
