"""Turns the facts about a check into its item. Nothing here runs a program or opens a file."""
