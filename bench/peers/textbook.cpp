// The solution that editorials give, with the usual two lines that speed up cin.
#include <iostream>

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    long long cases = 0;
    for (std::cin >> cases; cases > 0; cases--) {
        unsigned long long length = 0, sum = 0;
        for (std::cin >> length; length > 0; length--) {
            unsigned long long heap = 0;
            std::cin >> heap;
            sum ^= heap;
        }
        std::cout << (sum != 0 ? "Yes\n" : "No\n");
    }
}
