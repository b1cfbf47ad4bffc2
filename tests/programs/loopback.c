/* Preloaded into a server that has no option for its address, this keeps it on the loopback. */
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	if (addr.__sockaddr__->sa_family == AF_INET6) {
		struct sockaddr_in6 local = *addr.__sockaddr_in6__;
		inet_pton(AF_INET6, "::ffff:127.0.0.1", &local.sin6_addr);
		return (int)syscall(SYS_bind, fd, &local, len);
	}
	if (addr.__sockaddr__->sa_family == AF_INET) {
		struct sockaddr_in local = *addr.__sockaddr_in__;
		local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		return (int)syscall(SYS_bind, fd, &local, len);
	}
	return (int)syscall(SYS_bind, fd, addr.__sockaddr__, len);
}
