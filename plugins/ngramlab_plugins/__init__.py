"""The built-in components. They register, and use ngramlab, exactly as third parties do."""
