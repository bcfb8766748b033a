/* What StandIn.java needs and Java 17 lacks: to change the process's folder, streams and process group. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The resident starts with its listening socket as standard input. */
static int listener = -1;

/* Waits for a stand-in, and takes on its folder, standard output and standard error. The connection becomes standard
 * input. Returns 0 if that failed, or if nobody came in time. */
int Java_mrlab_resident_StandIn_accept(void *jvm, void *class, int milliseconds) {
  if (listener < 0) listener = dup(0);
  for (;;) {
    struct pollfd waiting = {listener, POLLIN};
    if (poll(&waiting, 1, milliseconds) <= 0) return 0;
    int connection = accept(listener, NULL, NULL);
    if (connection < 0) return 0;
    dup2(connection, 0);
    close(connection);

    int files[3];
    char byte, control[CMSG_SPACE(sizeof files)] __attribute__((aligned));
    struct iovec content = {&byte, 1};
    struct msghdr message = {.msg_iov = &content, .msg_iovlen = 1, .msg_control = control};
    message.msg_controllen = sizeof control;
    if (recvmsg(0, &message, 0) <= 0 || message.msg_controllen == 0) continue;

    memcpy(files, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof files);
    int failed = fchdir(files[0]) < 0 || dup2(files[1], 1) < 0 || dup2(files[2], 2) < 0 || setpgid(0, 0) < 0;
    for (int index = 0; index < 3; index++) close(files[index]);
    return !failed;
  }
}

/* Leaves the job's process group, kills all that is still in it, and lets go of the job's folder and streams. */
void Java_mrlab_resident_StandIn_leave(void *jvm, void *class) {
  if (setpgid(0, getsid(0)) < 0 || chdir("/") < 0) kill(0, SIGKILL);
  kill(-getpid(), SIGKILL);
  int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, 1);
  dup2(nowhere, 2);
  close(nowhere);
}
