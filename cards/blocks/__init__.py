"""The parts that a session is made of, and the one interpreter that turns them into cards."""
