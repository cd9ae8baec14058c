"""From values to patrols: closed walks from posts. docs/routes.md has the method."""
