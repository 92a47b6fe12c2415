"""Does the cited text support the claim?"""
