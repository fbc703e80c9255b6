"""The evidence of collusion, and the rules that turn it into verdicts and rings."""
