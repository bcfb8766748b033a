/* Hadoop's shuffle service and each ApplicationMaster listen on every address, and no setting changes that.
 * Preloaded into the NodeManager and so into its containers, this makes them listen on loopback instead. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr *address, socklen_t length) {
  struct sockaddr_in loopback;
  int type = 0;
  socklen_t size = sizeof type;

  getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size);
  if (type == SOCK_STREAM && length >= sizeof loopback && address->sa_family == AF_INET) {
    loopback = *(const struct sockaddr_in *)address;
    if (loopback.sin_addr.s_addr == htonl(INADDR_ANY)) {
      loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
      address = (const struct sockaddr *)&loopback;
    }
  }
  return syscall(SYS_bind, socket, address, length);
}
