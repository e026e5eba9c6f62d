//! Finds which Agent Skills must load together.
