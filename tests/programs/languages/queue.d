module store.queue;

struct Ring
{
    int count;
    void push(int n) { count += n; }
}

T twice(T)(T n) { return 2 * n; }

int main(string[] arguments)
{
    Ring ring;
    ring.push(twice(cast(int) arguments.length));
    return ring.count - 2;
}
