# CPack reads this as it makes the package. Only the plug-in links to MPI, and only a launcher makes
# the program open it, so MPI is suggested and not required.
set(SHLIBDEPS_EXECUTABLE dpkg-shlibdeps -xlibopenmpi3 -xlibopenmpi3t64 -xlibopenmpi40 -xlibmpich12)
