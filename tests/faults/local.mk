# Faults: damaged input, exhausted resources, and wrong arguments.
