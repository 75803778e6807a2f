TESTS += tests/interface/record.sh
EXTRA_DIST += tests/interface/record.sh tests/interface/record.txt
