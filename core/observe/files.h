/* Opening the library's own files inside someone else's process. */
#ifndef OBSERVE_FILES_H
#define OBSERVE_FILES_H

/* As open, but the descriptor closes on exec, and lies above those that the program gets next. */
int open_private(const char *path, int flags);
/* Moves a descriptor there. It passes on a failure's -1. */
int make_private(int first);

/* Opens for writing the file that a variable names, or gives -1 after a notice. A relative name
 * means the folder in which the library was loaded. If the pattern starts with `literal`, which may
 * be NULL, a %p in that part stays as it is. */
int open_output(const char *variable, const char *pattern, const char *literal, int flags);

/* In a child of fork, whose names get ".PID" unless they have a %p, so that the two do not mix. */
void note_fork(void);

#endif
