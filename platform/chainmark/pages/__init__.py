"""What every page shares: layout, design system and typesetting."""
