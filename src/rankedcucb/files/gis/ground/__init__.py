"""From a park's maps to the moves that its patrols can make."""
